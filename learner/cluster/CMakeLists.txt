# Free of gRPC, which ThreadSanitizer cannot see into.
kstep_library(kstep_exchange exchange.cc leases.cc DEPS kstep_graph kstep_work_proto Threads::Threads)
kstep_test(exchange_test exchange_test.cc leases_test.cc DEPS kstep_exchange)

kstep_library(kstep_cluster children.cc cluster.cc service.cc session.cc
              DEPS kstep_exchange kstep_rpc kstep_cluster_grpc kstep_graph_hash kstep_metrics
                   kstep_work)
kstep_test(cluster_test session_test.cc DEPS kstep_cluster)
