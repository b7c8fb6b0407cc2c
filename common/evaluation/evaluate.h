// How often a policy's move is optimal, beside greedy's.
#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/evaluation/draw.h"
#include "common/evaluation/predictor.h"
#include "common/evaluation/report.h"

namespace kstep {

// Makes the task and the random graphs those that the model was trained on.
absl::Status AdoptTask(const Model& model, DrawOptions& options);

// On `states.count` random states and as many local optima: of each of the user's own problems, or
// else each on a new random graph. `threads` of 0 means one for each core.
absl::StatusOr<AccuracyReport> Evaluate(const Predictor& predictor, const DrawOptions& states,
                                        int threads = 0, const StopCheck& stop = {});

// The same for several predictors, on the same states. Each report counts its wins and losses
// against the first.
absl::StatusOr<std::vector<AccuracyReport>> Compare(std::span<const Predictor> predictors,
                                                    const DrawOptions& states, int threads = 0,
                                                    const StopCheck& stop = {});

// Gives query i a score for each vertex. Those of frozen vertices are ignored. Any thread calls it.
using Scorer = absl::FunctionRef<absl::StatusOr<std::vector<double>>(size_t i)>;

// On given states, each of which counts as a local optimum if no free vertex gains. `seed` breaks
// ties. An error about query i starts with where(i).
absl::StatusOr<AccuracyReport> Evaluate(std::span<const OwnedQuery> queries, Scorer scorer,
                                        absl::FunctionRef<std::string(size_t i)> where,
                                        uint64_t seed, int threads = 0, const StopCheck& stop = {});

}  // namespace kstep
