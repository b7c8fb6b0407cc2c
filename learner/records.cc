#include "learner/records.h"

#include <algorithm>
#include <cmath>

#include "common/base/file.h"
#include "common/base/status.h"
#include "nlohmann/json.hpp"

namespace kstep {

absl::StatusOr<Records> Records::Open(const RunFolder& folder, const v1::Checkpoint& checkpoint) {
  KSTEP_RETURN_IF_ERROR(AppendToFile(folder.metrics(), ""));
  std::error_code error;
  const uint64_t length = std::min<uint64_t>(checkpoint.metrics_bytes(),
                                             std::filesystem::file_size(folder.metrics(), error));
  if (!error) std::filesystem::resize_file(folder.metrics(), length, error);
  if (error) return absl::ErrnoToStatus(error.value(), folder.metrics().string());
  KSTEP_ASSIGN_OR_RETURN(EventFile events,
                         EventFile::Open(folder.path(), checkpoint.events_bytes()));
  return Records(folder.metrics(), length, std::move(events));
}

absl::Status Records::Append(int64_t update, const Metrics& metrics) {
  nlohmann::ordered_json record = {{"update", update}};
  for (const auto& [name, value] : metrics) {
    record[name] = value;
    if (value == std::trunc(value) && std::abs(value) < 0x1p53) {
      record[name] = static_cast<int64_t>(value);
    }
  }
  const std::string line = record.dump() + "\n";
  KSTEP_RETURN_IF_ERROR(AppendToFile(metrics_, line));
  length_ += line.size();
  return events_.Append(update, metrics);
}

absl::Status Records::Save(v1::Checkpoint* checkpoint) const {
  checkpoint->set_metrics_bytes(length_);
  checkpoint->set_events_bytes(events_.length());
  KSTEP_RETURN_IF_ERROR(SyncFile(metrics_));
  return SyncFile(events_.path());
}

}  // namespace kstep
