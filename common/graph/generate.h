// Random graphs, and random problems on them.
#pragma once

#include <array>

#include "absl/status/status.h"
#include "common/base/names.h"
#include "common/graph/graph.h"
#include "common/graph/problem_type.h"
#include "common/graph/random.h"

namespace kstep {

enum class Family {
  kErdosRenyi,
  kRegular,
  kBarabasiAlbert,
  kTorus,
  kGeometric,
  kTriangulations,
  kCubicLattice,
  kComplete
};
inline auto Names(Family) {
  return std::array{"erdos_renyi", "regular",        "barabasi_albert", "torus",
                    "geometric",   "triangulations", "cubic_lattice",   "complete"};
}

// 1; +1 or -1; uniform in (0, 1]; standard normal; log-normal in size with a random sign; +1, or
// one time in seven -1.
enum class Weights { kUnit, kSigned, kUniform, kGaussian, kHeavyTailed, kSkewed };
inline auto Names(Weights) {
  return std::array{"unit", "signed", "uniform", "gaussian", "heavy_tailed", "skewed"};
}

// Each graph draws evenly from the lists, and evenly in the logarithm from the ranges.
struct GraphDistribution {
  List<Family> families = {{Family::kErdosRenyi}};
  Range<int> nodes = {20};
  Range<double> p = {0.15};  // The edge probability of Erdős–Rényi graphs.
  Range<double> degree = {
      4};  // The mean degree of the others, except lattices and complete graphs.
  List<Weights> weights = {{Weights::kUnit}};
  List<ProblemType> problems = {{ProblemType()}};  // What is posed on them.
};

// The help of the flags that set those fields, in every program that has them.
inline constexpr char kFamilyHelp[] =
    "Random graphs, one or several of: erdos_renyi, regular, barabasi_albert, torus, geometric, "
    "triangulations, cubic_lattice, complete";
inline constexpr char kNodesHelp[] = "Vertices of a random graph, or a range such as 20..100";
inline constexpr char kProbabilityHelp[] = "The edge probability of erdos_renyi, or a range";
inline constexpr char kDegreeHelp[] = "The mean degree of the other families, or a range";
inline constexpr char kWeightsHelp[] =
    "Their weights, one or several of: unit, signed, uniform, gaussian, heavy_tailed, skewed";

// Sets a field by the name of its option and that option's text.
absl::Status SetOption(GraphDistribution& distribution, absl::string_view name,
                       absl::string_view text);
inline constexpr std::array kDistributionOptions = {"family", "nodes",   "p",
                                                    "degree", "weights", "problem"};

// Whether any of its families and problems has a use for the option of this name.
bool UsesOption(const GraphDistribution& distribution, absl::string_view name);

// The mean degree of its densest problems of this many vertices.
double LargestDegree(const GraphDistribution& distribution, double nodes);

// Refuses options that are out of range, and graphs past the limits.
absl::Status Check(const GraphDistribution& distribution);

// A torus takes the squarest grid of about that many vertices, never fewer than 3 x 3, and a cubic
// lattice the nearest cube, which wraps round too. A degree
// is lowered to what the number of vertices allows. Triangulations are planar graphs of mean degree
// near 6, laid over one another until they have about the degree asked for.
Graph GenerateGraph(const GraphDistribution& distribution, Random& random);

// The distribution has passed Check.
Problem GenerateProblem(const GraphDistribution& distribution, Random& random);

}  // namespace kstep
