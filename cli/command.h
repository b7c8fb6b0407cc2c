// The commands of `kstep`. Each lives in a file of its name, and is listed in main.cc.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/process/command_line.h"

namespace kstep {

struct Command {
  std::string name;
  std::string summary;  // One line, for `kstep --help`.
  Usage usage;
  // Takes the arguments after the command's name that are not flags.
  std::function<absl::Status(const std::vector<std::string>& arguments)> run;
};

Command EvaluateCommand();
Command InfoCommand();
Command PredictCommand();
Command LabelCommand();
Command SampleCommand();
Command SolveCommand();

}  // namespace kstep
