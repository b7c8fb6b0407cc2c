// What every program does around its work: flags, --help, logging and the exit status.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace kstep {

// Flags defined with ABSL_FLAG, by name. --help describes each under the first group that has it.
struct FlagGroup {
  std::string title;
  std::vector<std::string> flags;
};

struct Usage {
  std::string synopsis;  // Such as "kstep solve GRAPH [FLAGS]".
  std::string about;
  std::vector<FlagGroup> groups;  // Any other flag is refused, even if it is linked in.
  std::string example;
};

// Sets the flags from argv[1] on, sends spdlog to stderr and calls `run` with the arguments that
// are not flags. Adds --help, --version, --flagfile and --log_level. Returns the exit status: 0,
// 1 if `run` failed, or 2 for a bad command line. An error is printed as one line, with each
// `option` that it names spelled as a flag. Only a module's traceback takes more lines.
int RunProgram(int argc, char** argv, const Usage& usage,
               const std::function<absl::Status(const std::vector<std::string>& arguments)>& run);

// Whether the command line or a flag file set this flag, even to its default.
bool FlagWasGiven(absl::string_view name);

// Whether the command line itself did.
bool FlagWasTyped(absl::string_view name);

// Each value that the command line gives a flag, or else the last that a flag file gives it.
std::vector<std::string> FlagValues(absl::string_view name);

// The text of those of these flags that pass `test`, which is one of the two above.
std::map<std::string, std::string> FlagTexts(const std::vector<std::string>& flags,
                                             bool (*test)(absl::string_view));

// The paths of the flag files that were read.
const std::vector<std::string>& FlagFiles();

// Refuses the first of these flags that stands on the command line itself, since it has no effect
// `when`, such as "without --graphs". A flag file may serve several commands, and so is exempt.
absl::Status RefuseUnused(const std::vector<std::string>& flags, absl::string_view when);

// For programs that take only flags.
absl::Status RefuseArguments(const std::vector<std::string>& arguments);

// Such as "0.1.0".
const char* Version();

}  // namespace kstep
