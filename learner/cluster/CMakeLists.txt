# Free of gRPC, which ThreadSanitizer cannot see into.
kstep_library(kstep_exchange assembly.cc exchange.cc gradient_threads.cc leases.cc
              local_cluster.cc shard_sum.cc stats.cc DEPS kstep_work Threads::Threads)
kstep_test(exchange_test exchange_test.cc leases_test.cc DEPS kstep_exchange)

kstep_library(kstep_cluster children.cc gradient_worker.cc grpc_cluster.cc service.cc session.cc
              DEPS kstep_exchange kstep_link kstep_graph_hash kstep_metrics
                   kstep_work)
kstep_test(cluster_test session_test.cc DEPS kstep_cluster)
