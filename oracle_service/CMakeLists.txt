kstep_library(kstep_query_service answerer.cc call.cc memory_budget.cc query_service.cc
              DEPS kstep_link kstep_oracle_grpc kstep_solver_grpc kstep_wire_query kstep_wire_solve)
kstep_allow_deprecated(call.cc)
kstep_test(query_service_test answerer_test.cc memory_budget_test.cc DEPS kstep_query_service)

kstep_program(oracle_service main.cc screening.cc
              DEPS kstep_link kstep_metrics kstep_query_service kstep_work gRPC::grpc++_reflection)

if(KSTEP_TESTS)
  _kstep_executable(example_client tests example_client.cc DEPS kstep_oracle_grpc)
endif()
