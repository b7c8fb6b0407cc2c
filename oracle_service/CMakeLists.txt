if(TARGET kstep_work)
  kstep_program(oracle_service main.cc screening.cc DEPS kstep_link kstep_work)
endif()
