#include "common/wire/solve.h"

#include <algorithm>

#include "common/base/names.h"
#include "common/base/status.h"

namespace kstep {
namespace {

absl::StatusOr<uint8_t> SideOf(const Problem& problem, const char* field, int value) {
  if (value == 1 || value == problem.ValueOf(0)) return value == 1;
  return Invalid(field, ": a value is ", problem.ValueOf(0), " or 1, not ", value);
}

// `proto` is a SolveResponse or one of its samples.
void SetAnswer(const Problem& problem, const Solution& solution, size_t i, auto* proto) {
  proto->set_objective(solution.objectives[i]);
  proto->mutable_values()->Reserve(problem.variables());
  for (const uint8_t side : solution.samples[i]) proto->add_values(problem.ValueOf(side));
}

}  // namespace

absl::StatusOr<SolveOptions> OptionsFromProto(const v1::SolveRequest& request,
                                              const Problem& problem) {
  SolveOptions options = {
      .threads = static_cast<int>(std::min<uint32_t>(request.threads(), INT32_MAX)),
      .samples = static_cast<int>(std::clamp<uint32_t>(request.samples(), 1, INT32_MAX))};
  if (request.has_time_limit()) options.time_limit = request.time_limit();
  if (request.has_steps()) options.steps = request.steps();
  if (request.has_target()) options.target = request.target();
  if (request.has_seed()) options.seed = request.seed();
  if (std::string error;
      !request.method().empty() && !absl::ParseFlag(request.method(), &options.method, &error)) {
    return Invalid("method: ", error);
  }
  if (request.start_size() > 0) options.starts.emplace_back();
  for (const int value : request.start()) {
    KSTEP_ASSIGN_OR_RETURN(options.starts[0].emplace_back(), SideOf(problem, "start", value));
  }
  if (request.fixed_size() > 0) options.fixed.assign(problem.variables(), kFree);
  for (const auto& [v, value] : request.fixed()) {
    if (v >= problem.variables())
      return Invalid("fixed: vertex ", v, " is not below ", problem.variables());
    KSTEP_ASSIGN_OR_RETURN(options.fixed[v], SideOf(problem, "fixed", value));
  }
  KSTEP_RETURN_IF_ERROR(CheckOptions(options));
  return options;
}

void ToProto(const Problem& problem, const Solution& solution, bool with_samples,
             v1::SolveResponse* proto) {
  SetAnswer(problem, solution, 0, proto);
  for (size_t i = 0; with_samples && i < solution.samples.size(); ++i)
    SetAnswer(problem, solution, i, proto->add_samples());
  for (const TracePoint& point : solution.trace) {
    v1::SolveResponse::Point& added = *proto->add_trace();
    added.set_seconds(point.seconds);
    added.set_steps(point.steps);
    added.set_objective(point.objective);
  }
  proto->set_ended_by(absl::UnparseFlag(solution.ending));
  proto->set_seconds(solution.seconds);
  proto->set_steps(solution.steps);
}

}  // namespace kstep
