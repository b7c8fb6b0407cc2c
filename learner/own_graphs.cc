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

absl::StatusOr<Graph> ReadTrainingGraph(const std::string& path, const ReadOptions& options,
                                        const Settings& settings) {
  KSTEP_ASSIGN_OR_RETURN(GraphFile file, ReadGraph(path, options));
  if (file.graph.vertices() < settings.k) {
    return Invalid(path, ": it has fewer vertices than --k=", settings.k);
  }
  if (file.graph.vertices() + file.graph.edges() > kMaxTrainingGraphSize) {
    return Invalid(path, ": it passes the limit of ", kMaxTrainingGraphSize,
                   " vertices and edges in a training graph");
  }
  return std::move(file.graph);
}

}  // namespace

absl::StatusOr<OwnGraphs> ReadOwnGraphs(const std::vector<std::string>& paths,
                                        const ReadOptions& options, const Settings& settings) {
  if (paths.empty()) return OwnGraphs();
  std::map<std::string, Graph> by_hash;
  for (const std::string& path : paths) {
    KSTEP_ASSIGN_OR_RETURN(const std::vector<std::string> files, FilesOf(path));
    for (const std::string& file : files) {
      KSTEP_ASSIGN_OR_RETURN(Graph graph, ReadTrainingGraph(file, options, settings));
      const std::string hash = GraphHash(graph);
      if (!by_hash.emplace(hash, std::move(graph)).second) {
        spdlog::info("{} repeats another graph, and counts once", file);
      }
    }
  }
  // The order of their hashes is as good as a shuffle, and the same for every seed.
  const size_t held_out =
      std::min<size_t>(std::ceil(settings.holdout * by_hash.size() - 1e-9), by_hash.size() - 1);
  OwnGraphs own;
  for (auto& [hash, graph] : by_hash) {
    own.hash = ContentHash(own.hash + hash);
    if (own.validation.size() < held_out) {
      own.validation.push_back(std::move(graph));
    } else {
      own.training.push_back(std::move(graph));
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
