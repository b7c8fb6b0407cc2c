// A run's curves: metrics.jsonl and the TensorBoard event file.
#pragma once

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"
#include "common/monitor/event_file.h"
#include "kstep/v1/checkpoint.pb.h"
#include "learner/run_folder.h"
#include "learner/validation.h"

namespace kstep {

class Records {
 public:
  // Drops what was written after the checkpoint, since it is about to be written again.
  static absl::StatusOr<Records> Open(const RunFolder& folder, const v1::Checkpoint& checkpoint);

  absl::Status Append(int64_t update, const Metrics& metrics);

  // Flushes both files to disk, and notes their lengths.
  absl::Status Save(v1::Checkpoint* checkpoint) const;

 private:
  Records(std::filesystem::path metrics, uint64_t length, EventFile events)
      : metrics_(std::move(metrics)), length_(length), events_(std::move(events)) {}

  std::filesystem::path metrics_;
  uint64_t length_;
  EventFile events_;
};

}  // namespace kstep
