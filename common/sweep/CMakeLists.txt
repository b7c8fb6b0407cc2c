kstep_public_library(kstep_sweep dense_matrix.cc dense_replica.cc huge_replica.cc lane_replicas.cc
                     order.cc population.cc replicas.cc sweep_graph.cc
                     DEPS kstep_graph hwy::hwy)
kstep_test(sweep_test sweep_test.cc DEPS kstep_sweep)
