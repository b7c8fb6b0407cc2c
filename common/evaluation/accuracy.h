// Judges scores by their labels.
#pragma once

#include <span>

#include "common/evaluation/draw.h"
#include "common/evaluation/labels.h"
#include "common/evaluation/report.h"
#include "common/graph/random.h"
#include "common/policy/states.h"

namespace kstep {

// Counts every state of the batch as one of `kind`, or, for kMixed, as a local optimum where no
// free vertex gains and as a random state elsewhere. `scores` has one for each row.
template <typename Score>
AccuracyReport Judge(const States& states, const Labels& labels, std::span<const Score> scores,
                     StateKind kind, Random& ties);

}  // namespace kstep
