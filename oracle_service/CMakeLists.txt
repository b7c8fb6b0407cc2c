kstep_program(oracle_service main.cc screening.cc DEPS kstep_link kstep_metrics kstep_work)
