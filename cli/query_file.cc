#include "cli/query_file.h"

#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/lines.h"
#include "common/base/status.h"
#include "google/protobuf/util/json_util.h"
#include "kstep/v1/oracle.pb.h"

namespace kstep {
namespace {

absl::StatusOr<OwnedQuery> ParseQuery(absl::string_view line) {
  v1::Query proto;
  const auto status =
      google::protobuf::util::JsonStringToMessage({line.data(), line.size()}, &proto);
  if (status.ok()) return FromProto(proto);
  if (!absl::StartsWith(absl::StripAsciiWhitespace(line), "{")) {
    return Invalid("expected one whole query a line, as a JSON object, not ", Quoted(line));
  }
  // A second line of the message, if any, shows the text around the mistake.
  std::vector<std::string> message = absl::StrSplit(std::string(status.message()), '\n');
  if (absl::StrContains(message[0], "sides[")) return Invalid("sides: must be true or false");
  absl::RemoveExtraAsciiWhitespace(&message[0]);  // Protobuf pads it at random.
  constexpr size_t kLongest = 200;
  return Invalid("is no query in JSON: ", message[0].substr(0, kLongest),
                 message.size() > 1 ? " Near " + Quoted(message[1]) : "");
}

}  // namespace

std::string QueryFile::Where(size_t i) const {
  return absl::StrCat(ShownPath(path), ": line ", lines[i]);
}

absl::Status QueryFile::PrintAnswers(
    absl::FunctionRef<absl::StatusOr<std::string>(const Query&, const StopCheck&)> answer) const {
  std::vector<std::string> answers(queries.size());
  KSTEP_RETURN_IF_ERROR(
      ThreadPool(threads).ForEach(queries.size(), [&](size_t i, const StopCheck& stop) {
        absl::StatusOr<std::string> line = answer(queries[i].view(), stop);
        if (!line.ok()) return At(Where(i), line.status());
        answers[i] = *std::move(line);
        return absl::OkStatus();
      }));
  for (const std::string& line : answers) std::cout << line;
  return absl::OkStatus();
}

absl::StatusOr<QueryFile> ReadQueryFile(const std::string& path, int threads) {
  KSTEP_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
  QueryFile file{.path = path, .threads = threads};
  std::vector<absl::string_view> texts;
  for (Lines lines(text); lines.Next();) {
    if (absl::StripAsciiWhitespace(lines.line()).empty()) continue;
    texts.push_back(lines.line());
    file.lines.push_back(lines.number());
  }
  file.queries.resize(texts.size());
  KSTEP_RETURN_IF_ERROR(ThreadPool(threads).ForEach(texts.size(), [&](size_t i, const StopCheck&) {
    absl::StatusOr<OwnedQuery> query = ParseQuery(texts[i]);
    if (!query.ok()) return At(file.Where(i), query.status());
    file.queries[i] = *std::move(query);
    return absl::OkStatus();
  }));
  return file;
}

std::string JsonLine(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
#if GOOGLE_PROTOBUF_VERSION >= 5026000
  options.always_print_fields_with_no_presence = true;
#else
  options.always_print_primitive_fields = true;
#endif
  std::string line;
  KSTEP_CHECK(google::protobuf::util::MessageToJsonString(message, &line, options).ok());
  // Max-Cut's lines stay fit for readers that know of no other problem.
  return absl::StrReplaceAll(
             line,
             {{R"(,"linear":[])", ""}, {R"(,"problem":"MAXCUT")", ""}, {R"(,"offset":0})", "}"}}) +
         "\n";
}

}  // namespace kstep
