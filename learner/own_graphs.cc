#include "learner/own_graphs.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/base/status.h"
#include "common/wire/graph_hash.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

struct OwnGraph {
  Problem problem;
  std::string encoded;  // As it was listed, edges of weight 0 included. Checkpoints hold its hash.
  std::vector<std::string> files;
};

absl::StatusOr<ProblemFile> ReadTrainingGraph(const std::string& path, const ReadOptions& options,
                                              const Settings& settings) {
  KSTEP_ASSIGN_OR_RETURN(ProblemFile file, ReadProblem(path, options));
  const Graph& graph = file.problem.graph();
  if (settings.policy == PolicyKind::kLookahead && graph.vertices() < settings.k) {
    return Invalid(path, ": it has fewer vertices than --k=", settings.k);
  }
  if (graph.vertices() + graph.edges() > settings.largest_graph()) {
    return Invalid(path, ": it passes the limit of ", settings.largest_graph(),
                   " vertices and edges in a training graph");
  }
  return file;
}

}  // namespace

absl::StatusOr<OwnGraphs> ReadOwnGraphs(const std::vector<std::string>& paths,
                                        const ReadOptions& options, const Settings& settings) {
  if (paths.empty()) return OwnGraphs();
  OwnGraphs own;
  std::map<std::string, OwnGraph> by_hash;
  KSTEP_ASSIGN_OR_RETURN(const std::vector<std::string> files, ProblemFilesAt(paths));
  for (const std::string& file : files) {
    KSTEP_ASSIGN_OR_RETURN(ProblemFile read, ReadTrainingGraph(file, options, settings));
    own.formats.push_back(read.format);
    const std::string encoded = EncodeGraph(read.Listed());
    OwnGraph& graph = by_hash[ContentHash(encoded)];
    if (!graph.files.empty()) spdlog::info("{} repeats another graph, and counts once", file);
    graph.problem = std::move(read.problem);
    graph.encoded = encoded;
    graph.files.push_back(file);
  }
  // The order of their hashes is as good as a shuffle, and the same for every seed.
  const size_t held_out =
      std::min<size_t>(std::ceil(settings.holdout * by_hash.size() - 1e-9), by_hash.size() - 1);
  for (auto& [hash, graph] : by_hash) {
    own.hash = ContentHash(own.hash + hash);
    if (own.validation.size() < held_out) {
      own.validation.push_back(std::move(graph.problem));
      own.held_out.insert(own.held_out.end(), graph.files.begin(), graph.files.end());
    } else {
      own.training.push_back(std::move(graph.problem));
      own.training_encoded.push_back(std::move(graph.encoded));
      own.training_hashes.push_back(hash);
    }
  }
  if (held_out == 0) {
    spdlog::warn("no graph is held out, so validation uses other states of the training graphs");
    own.validation = own.training;
  } else {
    std::ranges::sort(own.held_out);
    spdlog::info("training on {} of the graphs, with {} held out, which held_out.txt lists",
                 own.training.size(), held_out);
  }
  return own;
}

}  // namespace kstep
