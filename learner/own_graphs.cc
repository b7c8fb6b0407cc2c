#include "learner/own_graphs.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "common/base/status.h"
#include "common/wire/graph_hash.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::vector<std::string>> FilesOf(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (!entry.is_directory() && !entry.path().filename().string().starts_with('.')) {
      files.push_back(entry.path());
    }
  }
  if (error) return Invalid(path, ": ", error.message());
  if (files.empty()) return Invalid(path, ": the folder holds no files");
  std::ranges::sort(files);
  return files;
}

struct OwnGraph {
  Problem problem;
  std::string encoded;  // As it was listed, edges of weight 0 included. Checkpoints hold its hash.
};

absl::StatusOr<ProblemFile> ReadTrainingGraph(const std::string& path, const ReadOptions& options,
                                              const Settings& settings) {
  KSTEP_ASSIGN_OR_RETURN(ProblemFile file, ReadProblem(path, options));
  const Graph& graph = file.problem.graph();
  if (settings.policy == PolicyKind::kLookahead && graph.vertices() < settings.k) {
    return Invalid(path, ": it has fewer vertices than --k=", settings.k);
  }
  if (graph.vertices() + graph.edges() > kMaxTrainingGraphSize) {
    return Invalid(path, ": it passes the limit of ", kMaxTrainingGraphSize,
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
  for (const std::string& path : paths) {
    KSTEP_ASSIGN_OR_RETURN(const std::vector<std::string> files, FilesOf(path));
    for (const std::string& file : files) {
      KSTEP_ASSIGN_OR_RETURN(ProblemFile read, ReadTrainingGraph(file, options, settings));
      own.formats.push_back(read.format);
      const std::string encoded = EncodeGraph(read.Listed());
      if (!by_hash.emplace(ContentHash(encoded), OwnGraph{std::move(read.problem), encoded})
               .second) {
        spdlog::info("{} repeats another graph, and counts once", file);
      }
    }
  }
  // The order of their hashes is as good as a shuffle, and the same for every seed.
  const size_t held_out =
      std::min<size_t>(std::ceil(settings.holdout * by_hash.size() - 1e-9), by_hash.size() - 1);
  for (auto& [hash, graph] : by_hash) {
    own.hash = ContentHash(own.hash + hash);
    if (own.validation.size() < held_out) {
      own.validation.push_back(std::move(graph.problem));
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
    spdlog::info("training on {} of the graphs, with {} held out", own.training.size(), held_out);
  }
  return own;
}

}  // namespace kstep
