#include "common/base/text_file.h"

#include <sys/stat.h>
#include <unistd.h>
#include <utf8.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/base/file.h"

namespace kstep {
namespace {

constexpr size_t kChunk = 1 << 16;

bool IsGzip(absl::string_view bytes) { return absl::StartsWith(bytes, "\x1F\x8B"); }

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

absl::StatusOr<std::string> ReadBytes(std::FILE* file) {
  std::string bytes;
  if (struct stat status; fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) {
    if (status.st_size > kMaxTextBytes) return TooLarge();
    bytes.reserve(status.st_size);
  }
  char buffer[kChunk];
  while (const size_t count = std::fread(buffer, 1, kChunk, file)) {
    if (bytes.size() + count > kMaxTextBytes) return TooLarge();
    bytes.append(buffer, count);
    // What is not text is refused from its start alone.
    if (!IsGzip(bytes) && std::memchr(buffer, 0, count) != nullptr) break;
  }
  if (std::ferror(file)) return absl::ErrnoToStatus(errno, "cannot be read");
  return bytes;
}

// Returns the size of the text, and adds its first `keep` bytes or so to `text`.
absl::StatusOr<size_t> Inflate(absl::string_view zipped, size_t keep, std::string& text) {
  z_stream stream = {.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(zipped.data())),
                     .avail_in = static_cast<uInt>(zipped.size())};
  if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) return OutOfMemory();
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  for (size_t size = 0;;) {
    char buffer[kChunk];
    stream.next_out = reinterpret_cast<Bytef*>(buffer);
    stream.avail_out = kChunk;
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (size < keep) text.append(buffer, kChunk - stream.avail_out);
    size += kChunk - stream.avail_out;
    // Far past the limit, the rate so far is proof enough.
    const double share = 1 - static_cast<double>(stream.avail_in) / zipped.size();
    if (size > kMaxTextBytes || (size > keep && size > 2 * share * kMaxTextBytes))
      return TooLarge();
    if (result == Z_STREAM_END) {
      if (!IsGzip(zipped.substr(zipped.size() - stream.avail_in))) return size;
      inflateReset(&stream);
    } else if (result != Z_OK) {
      return Invalid("the gzipped data is ", result == Z_BUF_ERROR ? "cut short" : "damaged");
    }
  }
}

// Long text is measured before it is kept, so that a refusal takes little memory.
absl::StatusOr<std::string> Unzip(absl::string_view zipped) {
  constexpr size_t kKeptUnmeasured = 120 << 20;
  std::string text;
  KSTEP_ASSIGN_OR_RETURN(const size_t size, Inflate(zipped, kKeptUnmeasured, text));
  if (size == text.size()) return text;
  text.clear();
  text.reserve(size);
  KSTEP_RETURN_IF_ERROR(Inflate(zipped, size, text).status());
  return text;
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

absl::StatusOr<std::string> ReadText(const std::string& path,
                                     const std::function<absl::Status(absl::string_view)>& check) {
  const std::string name = ShownPath(path);
  std::FILE* file = path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return FileError(name);
  const absl::Cleanup close_file = [file] { std::fclose(file); };
  KSTEP_ASSIGN_OR_RETURN(std::string bytes, At(name, ReadBytes(file)));
  if (IsGzip(bytes)) {
    KSTEP_ASSIGN_OR_RETURN(bytes, At(name, Unzip(bytes)));
  }
  if (check) KSTEP_RETURN_IF_ERROR(At(name, check(bytes)));
  return At(name, CleanText(std::move(bytes)));
}

absl::StatusOr<std::string> CleanText(std::string bytes) {
  if (absl::StartsWith(bytes, "\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (const size_t zero = bytes.find('\0'); zero != bytes.npos) return NotText(bytes, zero);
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

}  // namespace kstep
