#include "common/base/status.h"
#include "common/process/command_line.h"
#include "common/process/signals.h"
#include "learner/options.h"
#include "learner/run.h"

int main(int argc, char** argv) {
  return kstep::RunProgram(
      argc, argv, kstep::LearnerUsage(), [](const auto& arguments) -> absl::Status {
        const kstep::StopSignal signal;
        KSTEP_ASSIGN_OR_RETURN(const auto options, kstep::LearnerOptionsFromFlags(arguments));
        return kstep::RunLearner(options, signal.token());
      });
}
