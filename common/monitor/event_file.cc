#include "common/monitor/event_file.h"

#include <unistd.h>

#include <bit>
#include <chrono>

#include "common/base/file.h"
#include "common/base/status.h"
#include "kstep/v1/event.pb.h"

namespace kstep {
namespace {

template <typename Integer>
std::string LittleEndian(Integer value) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// TFRecord's checksum: CRC-32C, rotated and offset.
std::string Checksum(const std::string& bytes) {
  uint32_t crc = ~0u;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0x82f63b78;
  }
  return LittleEndian<uint32_t>(std::rotr(~crc, 15) + 0xa282ead8);
}

v1::Event EventNow() {
  v1::Event event;
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  event.set_wall_time(now.count());
  return event;
}

}  // namespace

absl::StatusOr<EventFile> EventFile::Open(const std::filesystem::path& folder, uint64_t length) {
  const std::filesystem::path path = folder / "events.out.tfevents.kstep";
  KSTEP_RETURN_IF_ERROR(AppendToFile(path, ""));
  if (std::error_code error; std::filesystem::file_size(path, error) < length) length = 0;
  if (truncate(path.c_str(), length) != 0) return FileError(path);
  EventFile file(path, length);
  if (length == 0) {
    v1::Event event = EventNow();
    event.set_file_version("brain.Event:2");
    KSTEP_RETURN_IF_ERROR(file.AppendRecord(event.SerializeAsString()));
  }
  return file;
}

absl::Status EventFile::Append(int64_t step, const Scalars& scalars) {
  v1::Event event = EventNow();
  event.set_step(step);
  for (const auto& [name, number] : scalars) {
    v1::Event::Value& value = *event.mutable_summary()->add_value();
    value.set_tag(name);
    value.set_simple_value(number);
  }
  return AppendRecord(event.SerializeAsString());
}

absl::Status EventFile::AppendRecord(const std::string& record) {
  const std::string size = LittleEndian<uint64_t>(record.size());
  const std::string framed = size + Checksum(size) + record + Checksum(record);
  KSTEP_RETURN_IF_ERROR(AppendToFile(path_, framed));
  length_ += framed.size();
  return absl::OkStatus();
}

}  // namespace kstep
