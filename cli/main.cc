// `kstep`: the command line for files.
#include <algorithm>
#include <iostream>

#include "absl/strings/str_format.h"
#include "cli/command.h"
#include "common/base/lines.h"
#include "common/base/suggest.h"

namespace kstep {
namespace {

std::vector<Command> Commands() {
  return {
      InfoCommand(),     LabelCommand(),  PredictCommand(),
      EvaluateCommand(), SampleCommand(), SolveCommand(),
  };
}

Usage Overview(const std::vector<Command>& commands) {
  Usage usage{.synopsis = "kstep COMMAND [ARGUMENTS] [FLAGS]",
              .about =
                  "Max-Cut, QUBO and Ising problems, by exact k-flip search and by learned local "
                  "search.\n\nCommands:\n",
              .example = "kstep info graph.txt"};
  for (const Command& command : commands) {
    absl::StrAppendFormat(&usage.about, "  %-10s %s\n", command.name, command.summary);
  }
  usage.about += "\n`kstep COMMAND --help` lists a command's own flags.";
  return usage;
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) {
  const std::vector<kstep::Command> commands = kstep::Commands();
  const std::string name = argc > 1 ? argv[1] : "";
  const auto command = std::ranges::find(commands, name, &kstep::Command::name);
  if (command != commands.end()) {
    return kstep::RunProgram(argc - 1, argv + 1, command->usage, command->run);
  }
  if (name.empty() || name == "help" || name == "--help" || name == "-h" || name == "--version") {
    std::string flag = name == "--version" ? name : "--help";
    char* words[] = {argv[0], flag.data()};
    const auto asked = std::ranges::find(commands, argc > 2 ? argv[2] : "", &kstep::Command::name);
    return kstep::RunProgram(
        2, words, asked == commands.end() ? kstep::Overview(commands) : asked->usage, {});
  }
  std::vector<std::string> names;
  for (const kstep::Command& known : commands) names.emplace_back(known.name);
  const std::optional<std::string> meant = kstep::Suggest(name, names);
  std::cerr << "kstep: " << kstep::Quoted(name) << " is no command; "
            << (meant ? "did you mean " + *meant + "?" : "`kstep --help` lists them") << "\n";
  return 2;
}
