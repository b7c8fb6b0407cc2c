#include "common/formats/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/base/file.h"

namespace kstep {
namespace {

size_t LineAt(absl::string_view text, size_t offset) {
  return 1 + std::count(text.begin(), text.begin() + offset, '\n');
}

absl::Status NotText(absl::string_view text, size_t offset) {
  return InvalidLine(LineAt(text, offset),
                     "this is not UTF-8 text; save the file as UTF-8, plain or gzipped");
}

absl::Status TooLarge() {
  return Invalid("larger than the limit of ", kMaxTextBytes >> 30, " GiB");
}

// Takes over `descriptor`.
absl::StatusOr<std::string> ReadBytes(int descriptor) {
  gzFile file = gzdopen(descriptor, "rb");
  KSTEP_CHECK(file != nullptr);
  const absl::Cleanup close_file = [file] { gzclose(file); };
  gzbuffer(file, 1 << 15);
  std::string bytes;
  if (struct stat status; fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    if (status.st_size > kMaxTextBytes) return TooLarge();
    bytes.reserve(status.st_size);
  }
  char buffer[1 << 17];
  for (int count; (count = gzread(file, buffer, sizeof buffer)) > 0;) {
    if (bytes.size() + count > kMaxTextBytes) return TooLarge();
    bytes.append(buffer, count);
    const size_t zero = bytes.find('\0', bytes.size() - count);
    if (zero != std::string::npos) return NotText(bytes, zero);
  }
  int error;
  gzerror(file, &error);
  if (error == Z_OK) return bytes;
  if (error == Z_ERRNO) return absl::ErrnoToStatus(errno, "cannot be read");
  return InvalidLine(LineAt(bytes, bytes.size()), "the gzipped data is ",
                     error == Z_BUF_ERROR ? "cut short" : "damaged");
}

// Spreadsheets on macOS may still end lines with a lone CR.
void ReplaceLoneReturns(std::string& text) {
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at)) {
    const size_t end = std::min(text.find_first_not_of('\r', at), text.size());
    if (text[end] != '\n') std::fill(&text[at], &text[end], '\n');
    at = end;
  }
}

}  // namespace

absl::StatusOr<std::string> ReadText(const std::string& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError(ShownPath(path));
  KSTEP_ASSIGN_OR_RETURN(std::string bytes, At(ShownPath(path), ReadBytes(descriptor)));
  return At(ShownPath(path), CleanText(std::move(bytes)));
}

absl::StatusOr<std::string> CleanText(std::string bytes) {
  if (absl::StartsWith(bytes, "\xEF\xBB\xBF")) bytes.erase(0, 3);
  ReplaceLoneReturns(bytes);
  const auto invalid = utf8::find_invalid(bytes.begin(), bytes.end());
  if (invalid != bytes.end()) return NotText(bytes, invalid - bytes.begin());
  return bytes;
}

std::string Quoted(absl::string_view text) {
  constexpr size_t kLongest = 40;
  absl::string_view shown = text.substr(0, kLongest);
  shown = shown.substr(0, utf8::find_invalid(shown.begin(), shown.end()) - shown.begin());
  return absl::StrCat("\"", absl::Utf8SafeCHexEscape(shown), shown == text ? "\"" : "...\"");
}

bool Lines::NextFields(Fields& fields) {
  while (Next()) {
    SplitAtBlanks(line_, fields);
    if (!fields.empty()) return true;
  }
  return false;
}

void SplitAtBlanks(absl::string_view line, Fields& fields) {
  fields.clear();
  for (const char* at = line.begin();;) {
    while (at != line.end() && IsBlank(*at)) ++at;
    if (at == line.end() || IsCommentMark(*at)) return;
    const char* begin = at;
    while (at != line.end() && !IsBlank(*at)) ++at;
    fields.emplace_back(begin, at - begin);
  }
}

std::optional<double> ParseNumber(absl::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double number;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

absl::Status BadWeight(size_t line, absl::string_view text) {
  if (text.empty()) return InvalidLine(line, "the weight is missing");
  return InvalidLine(line, "the weight ", Quoted(text),
                     " is not a finite number, written like -1234.5");
}

}  // namespace kstep
