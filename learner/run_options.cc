#include "learner/run_options.h"

#include <algorithm>

#include "absl/time/time.h"
#include "common/base/status.h"
#include "common/base/suggest.h"
#include "common/formats/problem_file.h"
#include "common/model/model_file.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

constexpr double kHighestTarget = 0.9999;
constexpr int64_t kMostUpdates = 1'000'000'000'000;

template <typename T>
absl::StatusOr<T> Parse(const std::string& name, const std::string& text) {
  T value;
  std::string error;
  if (absl::ParseFlag(absl::string_view(text), &value, &error)) return value;
  return Invalid("--", name, "=", text, " is not valid", error.empty() ? "" : ": ", error);
}

absl::Status Set(const std::string& name, const std::string& text, RunOptions& options) {
  Request& request = options.request;
  if (name == "run_dir") {
    options.run_dir = text;
  } else if (name == "updates") {
    KSTEP_ASSIGN_OR_RETURN(request.updates, Parse<int64_t>(name, text));
    if (request.updates < 1 || request.updates > kMostUpdates) {
      return Invalid("--updates is out of range: it goes from 1 to ", kMostUpdates);
    }
  } else if (name == "stop_at_accuracy") {
    KSTEP_ASSIGN_OR_RETURN(const double target, Parse<double>(name, text));
    if (!(target >= 0 && target <= kHighestTarget)) {
      return Invalid("--stop_at_accuracy is out of range: it goes from 0 to ", kHighestTarget);
    }
    if (target > 0) request.target_accuracy = target;
  } else if (name == "checkpoint_every") {
    KSTEP_ASSIGN_OR_RETURN(const absl::Duration time, Parse<absl::Duration>(name, text));
    if (time < absl::ZeroDuration()) return Invalid("--checkpoint_every is negative");
    options.checkpoint_every = absl::ToChronoNanoseconds(time);
  } else if (name == "init_model") {
    if (text.empty()) return absl::OkStatus();
    bool from_run = false;
    KSTEP_ASSIGN_OR_RETURN(request.init_model, At("--init_model", ReadModel(text, &from_run)));
    if (from_run) {
      spdlog::info("using the model of {} at update {}", text, request.init_model->updates);
    }
    options.init_model = text;
  } else {
    const std::optional<std::string> meant = Suggest(name, RunOptionNames());
    return Invalid("there is no option ", name, meant ? "; did you mean " + *meant + "?" : "");
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> RunOptionNames() {
  std::vector<std::string> names = {"run_dir", "updates", "stop_at_accuracy", "init_model",
                                    "checkpoint_every"};
  names.insert(names.end(), kReadOptions.begin(), kReadOptions.end());
  for (const auto& [name, text] : ToText({})) names.push_back(name);
  return names;
}

absl::StatusOr<RunOptions> ParseRunOptions(const std::map<std::string, std::string>& given,
                                           std::set<std::string> typed) {
  RunOptions options = {.request = {.typed = std::move(typed)}};
  const SettingsText settings = ToText({});
  for (const auto& [name, text] : given) {
    const bool reads = std::ranges::count(kReadOptions, name) > 0;
    if (reads) options.reading[name] = text;
    if (settings.contains(name)) {
      options.request.chosen[name] = text;
    } else if (!reads) {
      KSTEP_RETURN_IF_ERROR(Set(name, text, options));
    }
  }
  return options;
}

}  // namespace kstep
