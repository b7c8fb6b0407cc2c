// Max-Cut: the graph as it is.
#include "common/graph/problem_type.h"

namespace kstep::problems {

ProblemDefinition maxcut() { return {.stated_as = ProblemKind::kMaxCut}; }

}  // namespace kstep::problems
