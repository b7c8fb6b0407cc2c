#include "common/graph/problem_type.h"

#include <algorithm>

#include "common/base/names.h"
#include "common/base/status.h"

namespace kstep {

// The build lists the files of problems/ in problem_names.inc.
namespace problems {
#define KSTEP_PROBLEM(name) ProblemDefinition name();
#include "problem_names.inc"
#undef KSTEP_PROBLEM
}  // namespace problems

namespace {

constexpr absl::string_view kNames[] = {
#define KSTEP_PROBLEM(name) #name,
#include "problem_names.inc"
#undef KSTEP_PROBLEM
};

size_t IndexOf(absl::string_view name) { return std::ranges::find(kNames, name) - kNames; }

}  // namespace

ProblemType::ProblemType(ProblemKind kind) : index_(IndexOf(AbslUnparseFlag(kind))) {}

absl::string_view ProblemType::name() const { return kNames[index_]; }

const ProblemDefinition& ProblemType::definition() const {
  static const ProblemDefinition definitions[] = {
#define KSTEP_PROBLEM(name) problems::name(),
#include "problem_names.inc"
#undef KSTEP_PROBLEM
  };
  return definitions[index_];
}

absl::StatusOr<Problem> ProblemType::Pose(Graph graph, Random& random) const {
  if (definition().generate != nullptr) {
    return Invalid(
        "`problem`: ", name(),
        " is only drawn at random, and cannot be posed on a graph. State yours as a QUBO");
  }
  if (definition().pose == nullptr) return Problem(std::move(graph));
  if (definition().dense && graph.vertices() > kMaxDenseVertices) {
    return Invalid(name(), " couples every pair of vertices, and so takes at most ",
                   kMaxDenseVertices, " of them, not ", graph.vertices());
  }
  return Problem::Create(definition().pose(graph, random));
}

bool AbslParseFlag(absl::string_view text, ProblemType* type, std::string* error) {
  if (const size_t index = IndexOf(text); index < std::size(kNames)) {
    type->index_ = index;
    return true;
  }
  *error = absl::StrCat("choose one of ", absl::StrJoin(kNames, ", "));
  return false;
}

}  // namespace kstep
