#include "common/process/command_line.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iostream>
#include <map>
#include <set>
#include <span>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/flag.h"
#include "absl/flags/reflection.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/file.h"
#include "common/base/options.h"
#include "common/base/status.h"
#include "common/base/suggest.h"
#include "common/base/text_file.h"
#include "common/process/fatal.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(std::string, log_level, "info",
          "The least that is logged: debug, info, warning or error");

namespace kstep {
namespace {

constexpr char kBeforeTraceback[] = "raised an exception:\n";
constexpr size_t kHelpWidth = 100;
constexpr size_t kHelpIndent = 30;
constexpr int kMaxFlagFileDepth = 8;
constexpr size_t kMaxFlagFileBytes = size_t{16} << 20;

std::vector<std::string>& ReadFlagFiles() {
  static std::vector<std::string> paths;
  return paths;
}

// By name, with the values that the command line itself gave it.
std::map<std::string, std::vector<std::string>>& GivenFlags() {
  static std::map<std::string, std::vector<std::string>> given;
  return given;
}

// Abseil's own parser accepts every linked flag, cannot tell a flag file from the command line, and
// exits with errors that name no file or line.
class Parser {
 public:
  explicit Parser(const Usage& usage) : allowed_{"log_level"} {
    for (const FlagGroup& group : usage.groups) {
      for (const std::string& name : group.flags) {
        KSTEP_CHECK(absl::FindCommandLineFlag(name) != nullptr);
        allowed_.insert(name);
      }
    }
  }

  absl::StatusOr<std::vector<std::string>> Parse(std::span<char*> words) {
    std::vector<std::string> arguments;
    for (size_t i = 0; i < words.size(); ++i) {
      std::string word = words[i];
      if (word == "--") {
        arguments.insert(arguments.end(), words.begin() + i + 1, words.end());
        break;
      }
      if (word.size() < 2 || word[0] != '-') {
        arguments.push_back(word);
        continue;
      }
      if (LacksValue(word) && i + 1 < words.size() && !absl::StartsWith(words[i + 1], "--")) {
        absl::StrAppend(&word, "=", words[++i]);
      }
      KSTEP_RETURN_IF_ERROR(Set(word, 0));
    }
    return arguments;
  }

 private:
  static std::string NameOf(absl::string_view word) {
    word = absl::StripPrefix(absl::StripPrefix(word, "-"), "-");
    return absl::StrReplaceAll(word.substr(0, word.find('=')), {{"-", "_"}});
  }

  absl::CommandLineFlag* Find(const std::string& name) const {
    return allowed_.contains(name) ? absl::FindCommandLineFlag(name) : nullptr;
  }

  bool LacksValue(absl::string_view word) const {
    if (absl::StrContains(word, '=')) return false;
    const absl::CommandLineFlag* flag = Find(NameOf(word));
    return NameOf(word) == "flagfile" || (flag != nullptr && !flag->IsOfType<bool>());
  }

  absl::Status Unknown(const std::string& name) const {
    std::vector<std::string> known(allowed_.begin(), allowed_.end());
    known.insert(known.end(), {"flagfile", "help", "version"});
    const std::optional<std::string> meant = Suggest(name, known);
    if (!meant || meant == name)
      return Invalid("unknown flag --", name, "; --help lists the flags");
    return Invalid("unknown flag --", name, "; did you mean --", *meant, "?");
  }

  absl::Status Set(absl::string_view word, int depth) {
    const std::string name = NameOf(word);
    if (LacksValue(word)) return Invalid("--", name, " needs a value, as in --", name, "=VALUE");
    const size_t equals = word.find('=');
    std::string value(equals == word.npos ? "true" : word.substr(equals + 1));
    if (name == "flagfile") return SetFromFile(value, depth + 1);
    absl::CommandLineFlag* flag = Find(name);
    if (flag == nullptr && equals == word.npos && name.starts_with("no")) {
      flag = Find(name.substr(2));
      if (flag != nullptr && !flag->IsOfType<bool>()) flag = nullptr;
      value = "false";
    }
    if (flag == nullptr) return Unknown(name);
    if (std::string error; !flag->ParseFrom(value, &error)) return Invalid(error);
    std::vector<std::string>& typed = GivenFlags()[std::string(flag->Name())];
    if (depth == 0) typed.push_back(value);
    return absl::OkStatus();
  }

  absl::Status SetFromFile(const std::string& path, int depth) {
    if (depth > kMaxFlagFileDepth) return Invalid("flag files include one another without end");
    KSTEP_ASSIGN_OR_RETURN(std::string bytes, At("--flagfile", ReadFile(path, kMaxFlagFileBytes)));
    KSTEP_ASSIGN_OR_RETURN(const std::string lines, At(path, CleanText(std::move(bytes))));
    ReadFlagFiles().push_back(path);
    int number = 0;
    for (absl::string_view line : absl::StrSplit(lines, '\n')) {
      const std::string where = absl::StrCat(path, ":", ++number);
      line = absl::StripAsciiWhitespace(line);
      if (line.empty() || line[0] == '#') continue;
      if (line[0] != '-') return Invalid(where, ": expected one --flag=value a line");
      KSTEP_RETURN_IF_ERROR(At(where, Set(line, depth)));
    }
    return absl::OkStatus();
  }

  std::set<std::string> allowed_;
};

// `term`, then `text` wrapped in a column of its own.
std::string HelpEntry(absl::string_view term, absl::string_view text) {
  std::string entry;
  std::string line = absl::StrCat("  ", term, " ");
  for (const absl::string_view word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    const bool long_term = entry.empty() && line.size() == term.size() + 3 &&  //
                           line.size() >= kHelpIndent;
    if (long_term || line.size() + 1 + word.size() > kHelpWidth) {
      absl::StrAppend(&entry, absl::StripTrailingAsciiWhitespace(line), "\n");
      line.clear();
    }
    line.resize(std::max(line.size() + 1, kHelpIndent), ' ');
    absl::StrAppend(&line, word);
  }
  return absl::StrCat(entry, line, "\n");
}

std::string FlagHelp(const std::string& name) {
  const absl::CommandLineFlag& flag = *absl::FindCommandLineFlag(name);
  const bool is_switch = flag.IsOfType<bool>() && flag.DefaultValue() == "false";
  return HelpEntry(absl::StrCat("--", name, is_switch ? "" : "=" + flag.DefaultValue()),
                   flag.Help());
}

std::string Help(const Usage& usage) {
  std::string help = absl::StrCat("Usage: ", usage.synopsis, "\n\n", usage.about,
                                  "\n\nFlags are shown with their defaults.\n");
  std::set<std::string> described;
  for (const FlagGroup& group : usage.groups) {
    absl::StrAppend(&help, "\n", group.title, ":\n");
    std::vector<std::string> above;
    for (const std::string& name : group.flags) {
      if (described.insert(name).second) {
        help += FlagHelp(name);
      } else {
        above.push_back("--" + name);
      }
    }
    if (!above.empty()) absl::StrAppend(&help, "  Also ", absl::StrJoin(above, ", "), ", above\n");
  }
  absl::StrAppend(&help, "\nGeneral:\n",
                  HelpEntry("--flagfile=", "A file of flags, one a line. Later flags win"),
                  FlagHelp("log_level"), HelpEntry("--help", "Print this"),
                  HelpEntry("--version", "Print the version"));
  if (!usage.example.empty()) {
    absl::StrAppend(&help, "\nExample:\n  ", absl::StrReplaceAll(usage.example, {{"\n", "\n  "}}),
                    "\n");
  }
  return help;
}

absl::Status StartLogging() {
  const std::string name = absl::GetFlag(FLAGS_log_level);
  const spdlog::level::level_enum level = spdlog::level::from_str(name);
  if (level == spdlog::level::off && name != "off") {
    return Invalid("--log_level: choose one of debug, info, warning, error");
  }
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      program_invocation_short_name, std::make_shared<spdlog::sinks::stderr_color_sink_mt>()));
  spdlog::set_pattern("%H:%M:%S.%e %n %^%l%$: %v");
  spdlog::set_level(level);
  return absl::OkStatus();
}

int Fail(const absl::Status& status, int exit_status) {
  const auto as_flag = [](absl::string_view name,
                          absl::string_view value) -> std::optional<std::string> {
    if (absl::FindCommandLineFlag(name) == nullptr) return std::nullopt;
    return absl::StrCat("--", name, value.empty() ? "" : "=", value);
  };
  const absl::string_view message = status.message();
  const size_t traceback = std::min(message.find(kBeforeTraceback), message.size());
  std::string line = SpellOptions(message.substr(0, traceback), as_flag);
  std::ranges::replace(line, '\n', ' ');
  absl::StrAppend(&line, message.substr(traceback));
  std::ranges::replace_if(
      line, [](char c) { return absl::ascii_iscntrl(c) && c != '\n'; }, ' ');
  std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, line.c_str());
  return exit_status;
}

}  // namespace

int RunProgram(int argc, char** argv, const Usage& usage,
               const std::function<absl::Status(const std::vector<std::string>& arguments)>& run) {
  ReportExhaustion();
  GivenFlags().clear();
  const std::span<char*> words(argv + 1, argv + argc);
  for (const absl::string_view word : words) {
    if (word == "--") break;
    if (word == "--help" || word == "-h") return std::fputs(Help(usage).c_str(), stdout) < 0;
    if (word == "--version") return std::printf("kstep %s\n", Version()) < 0;
  }
  const absl::StatusOr<std::vector<std::string>> arguments = Parser(usage).Parse(words);
  if (!arguments.ok()) return Fail(arguments.status(), 2);
  if (const absl::Status status = StartLogging(); !status.ok()) return Fail(status, 2);
  if (const absl::Status status = run(*arguments); !status.ok()) return Fail(status, 1);
  if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    return Fail(absl::DataLossError("could not write all of the standard output"), 1);
  }
  return 0;
}

bool FlagWasGiven(absl::string_view name) { return GivenFlags().contains(std::string(name)); }

bool FlagWasTyped(absl::string_view name) {
  return FlagWasGiven(name) && !GivenFlags()[std::string(name)].empty();
}

std::vector<std::string> FlagValues(absl::string_view name) {
  if (FlagWasTyped(name)) return GivenFlags()[std::string(name)];
  if (FlagWasGiven(name)) return {absl::FindCommandLineFlag(name)->CurrentValue()};
  return {};
}

std::map<std::string, std::string> FlagTexts(const std::vector<std::string>& flags,
                                             bool (*test)(absl::string_view)) {
  std::map<std::string, std::string> texts;
  for (const std::string& name : flags) {
    if (test(name)) texts[name] = absl::FindCommandLineFlag(name)->CurrentValue();
  }
  return texts;
}

const std::vector<std::string>& FlagFiles() { return ReadFlagFiles(); }

absl::Status RefuseUnused(const std::vector<std::string>& flags, absl::string_view when) {
  for (const std::string& name : flags) {
    if (FlagWasTyped(name)) return Invalid("--", name, " has no effect ", when);
  }
  return absl::OkStatus();
}

absl::Status RefuseArguments(const std::vector<std::string>& arguments) {
  if (arguments.empty()) return absl::OkStatus();
  return Invalid("unexpected argument '", arguments[0], "'; flags are written --name=value");
}

const char* Version() { return KSTEP_VERSION; }

}  // namespace kstep
