// `kstep sample`: a data set of labelled states, from the generators that training uses.
#include <algorithm>
#include <iostream>

#include "absl/flags/declare.h"
#include "cli/command.h"
#include "cli/draw_flags.h"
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

struct Sample {
  OwnedQuery query;
  Label label;
  std::string json;
};

absl::Status Draw(const DrawOptions& options, uint64_t i, bool packed, const StopCheck& stop,
                  Sample* sample) {
  sample->query = DrawQuery(options, i);
  KSTEP_RETURN_IF_ERROR(FindLabel(sample->query.view(), &sample->label, stop));
  if (packed) return absl::OkStatus();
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

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(const int threads, ChooseThreads(absl::GetFlag(FLAGS_threads)));
  DrawOptions defaults;
  defaults.kind = absl::GetFlag(FLAGS_kind);
  defaults.with_move_values = absl::GetFlag(FLAGS_move_values);
  KSTEP_ASSIGN_OR_RETURN(const DrawOptions options, DrawOptionsFromFlags(arguments, defaults));
  const bool packed = absl::GetFlag(FLAGS_packed);
  if (packed && !options.source.HasOneKind()) return Invalid("--packed needs problems of one kind");
  const int64_t count = options.count;
  ThreadPool pool(threads);
  // Each round's graphs tell how many states the next can hold in memory.
  constexpr size_t kRoundSize = 500'000;
  std::vector<Sample> samples(threads);
  for (int64_t first = 0; first < count && std::cout;) {
    samples.resize(std::min<size_t>(samples.size(), count - first));
    KSTEP_RETURN_IF_ERROR(pool.ForEach(samples.size(), [&](size_t i, const StopCheck& stop) {
      return Draw(options, first + i, packed, stop, &samples[i]);
    }));
    Print(samples, packed);
    first += samples.size();
    size_t largest = 1;
    for (const Sample& sample : samples) {
      const Graph& graph = sample.query.problem->graph();
      largest = std::max(largest, graph.vertices() + graph.edges());
    }
    samples.resize(std::max<size_t>(threads, std::min(kRoundSize / largest, 4 * samples.size())));
  }
  return absl::OkStatus();
}

}  // namespace

Command SampleCommand() {
  return {.name = "sample",
          .summary = "Write a data set of labelled states",
          .usage = {.synopsis = "kstep sample [FILE...] [FLAGS]",
                    .about = "Draws states as training does, on random graphs or on the files "
                             "given, and labels them. Prints one\nkstep.v1.Query a line, as "
                             "protobuf JSON, with the answer in \"label\".",
                    .groups = {{"States", {"count", "kind", "seed"}},
                               DistributionFlags(),
                               {"Labels", {"k", "exactly", "move_values"}},
                               {"Output", {"packed", "threads"}},
                               ReadingFlags()},
                    .example = "kstep sample --count=10000 --nodes=30 --kind=local > states.jsonl"},
          .run = Run};
}

}  // namespace kstep
