// `kstep sample`: a data set of labelled states, from the generators that training uses.
#include <algorithm>
#include <iostream>

#include "absl/flags/declare.h"
#include "cli/command.h"
#include "cli/distribution_flags.h"
#include "cli/flags.h"
#include "cli/query_file.h"
#include "common/base/status.h"
#include "common/evaluation/draw.h"
#include "common/wire/packed.h"
#include "google/protobuf/util/delimited_message_util.h"
#include "kstep/v1/oracle.pb.h"

ABSL_FLAG(kstep::StateKind, kind, kstep::StateKind::kMixed,
          "random, local (local optima), or mixed as in training");
ABSL_FLAG(bool, packed, false, "Write length-prefixed kstep.v1.PackedDataSet messages, not JSON");
ABSL_DECLARE_FLAG(bool, move_values);

namespace kstep {
namespace {

struct Recipe {
  GraphSource source;
  StateKind kind;
  uint64_t seed;
  OwnedQuery blank;  // All but the graph and the sides.
  bool packed;
};

struct Sample {
  OwnedQuery query;
  Label label;
  std::string json;
};

// Sample i depends on nothing but the recipe and i.
absl::Status Draw(const Recipe& recipe, uint64_t i, Searcher& searcher, Sample* sample) {
  Random random({kReportStream, recipe.seed, i});
  sample->query = recipe.blank;
  sample->query.graph = recipe.source.Draw(random);
  sample->query.sides = DrawSides(*sample->query.graph, recipe.kind, random);
  KSTEP_RETURN_IF_ERROR(searcher.Search(sample->query.view(), &sample->label));
  if (recipe.packed) return absl::OkStatus();
  v1::Query proto;
  ToProto(sample->query.view(), &proto);
  ToProto(sample->label, proto.mutable_label());
  sample->json = JsonLine(proto);
  return absl::OkStatus();
}

void Print(std::span<const Sample> samples, bool packed) {
  v1::PackedDataSet data;
  for (const Sample& sample : samples) {
    if (packed) Append(sample.query.view(), sample.label, &data);
    std::cout << sample.json;
  }
  if (packed) google::protobuf::util::SerializeDelimitedToOstream(data, &std::cout);
}

absl::StatusOr<Recipe> RecipeFromFlags(const std::vector<std::string>& graph_files) {
  Recipe recipe = {.kind = absl::GetFlag(FLAGS_kind),
                   .seed = absl::GetFlag(FLAGS_seed),
                   .blank = {.exactly = absl::GetFlag(FLAGS_exactly),
                             .with_move_values = absl::GetFlag(FLAGS_move_values)},
                   .packed = absl::GetFlag(FLAGS_packed)};
  KSTEP_ASSIGN_OR_RETURN(recipe.blank.k, KFromFlag());
  KSTEP_ASSIGN_OR_RETURN(recipe.source, GraphSourceFromFlags(graph_files, recipe.blank.k));
  return recipe;
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(const int64_t count, CountFromFlag());
  KSTEP_ASSIGN_OR_RETURN(const int threads, ThreadsFromFlag());
  KSTEP_ASSIGN_OR_RETURN(const Recipe recipe, RecipeFromFlags(arguments));
  Crew crew(threads);
  // Each round's graphs tell how many states the next can hold in memory.
  constexpr size_t kRoundSize = 500'000;
  std::vector<Sample> samples(threads);
  for (int64_t first = 0; first < count && std::cout;) {
    samples.resize(std::min<size_t>(samples.size(), count - first));
    KSTEP_RETURN_IF_ERROR(
        crew.ForEach(samples.size(), [&](size_t i, Searcher& searcher, const StopCheck&) {
          return Draw(recipe, first + i, searcher, &samples[i]);
        }));
    Print(samples, recipe.packed);
    first += samples.size();
    size_t largest = 1;
    for (const Sample& sample : samples) {
      largest = std::max(largest, sample.query.graph->vertices() + sample.query.graph->edges());
    }
    samples.resize(std::max<size_t>(threads, std::min(kRoundSize / largest, 4 * samples.size())));
  }
  return absl::OkStatus();
}

}  // namespace

Command SampleCommand() {
  return {.name = "sample",
          .summary = "Write a data set of labelled states",
          .usage = {.synopsis = "kstep sample [GRAPH...] [FLAGS]",
                    .about = "Draws states as training does, on random graphs or on the files "
                             "given, and labels them. Prints one\nkstep.v1.Query a line, as "
                             "protobuf JSON, with the answer in \"label\".",
                    .groups = {{"States", {"count", "kind", "seed"}},
                               DistributionFlags(),
                               {"Labels", {"k", "exactly", "move_values"}},
                               {"Output", {"packed", "threads"}},
                               GraphFileFlags()},
                    .example = "kstep sample --count=10000 --nodes=30 --kind=local > states.jsonl"},
          .run = Run};
}

}  // namespace kstep
