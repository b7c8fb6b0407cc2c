// The formats that are not read: how each begins, and the way to get it in.
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/base/status.h"
#include "common/formats/listing.h"

namespace kstep {
namespace {

struct Foreign {
  absl::string_view opening;  // In lower case, with no white space.
  absl::string_view sign;     // If not empty, the file's name or first lines must hold this too.
  absl::string_view what;
  absl::string_view way;
};

constexpr absl::string_view kNetworkX =
    "load it with NetworkX, and give the graph to kstep.solve or save it with "
    "networkx.write_weighted_edgelist";
constexpr absl::string_view kNumPy =
    "load it in Python, and give the matrix to kstep.solve or save it with scipy.io.mmwrite";
constexpr absl::string_view kSaveAsCsv = "save its edges as CSV";
constexpr absl::string_view kUnpack = "unpack it first; only gzip is read directly";
constexpr absl::string_view kAsModel = "pass it as `model`, and name a problem's file here";

constexpr Foreign kForeign[] = {
    {"<", "<graphml", "GraphML", kNetworkX},
    {"<", "<gexf", "GEXF", kNetworkX},
    {"<?xml", "", "XML", kSaveAsCsv},
    {"<", "<html", "HTML", "download the raw file, not its page"},
    {"graph[", "", "GML", kNetworkX},
    {"creator\"", "", "GML", kNetworkX},
    {"graph", ";\n}", "DOT", kNetworkX},
    {"graph", ".dot", "DOT", kNetworkX},
    {"graph{", "", "DOT", kNetworkX},
    {"digraph", "{", "DOT", kNetworkX},
    {"strict", "graph ", "DOT", kNetworkX},
    {"*vertices", "", "Pajek", kNetworkX},
    {"*network", "", "Pajek", kNetworkX},
    {"{\"", "", "JSON", kNetworkX},
    {"[[", "", "JSON", kNumPy},
    {"[{", "", "JSON", kSaveAsCsv},
    {"versionhttps://git-lfs", "", "a Git LFS pointer", "run git lfs pull"},
    {"pk\3\4", ".npy", "a NumPy or SciPy .npz archive", kNumPy},
    {"pk\3\4", ".xml", "a spreadsheet", kSaveAsCsv},
    {"pk\3\4", "opendocument", "a spreadsheet", kSaveAsCsv},
    {"\xD0\xCF\x11\xE0", "", "a spreadsheet", kSaveAsCsv},
    {"pk\3\4", "", "a zip archive", kUnpack},
    {"bzh91ay", "", "a bzip2 file", kUnpack},
    {"\3757zxz", "", "an xz file", kUnpack},
    {"(\xB5/\xFD", "", "a Zstandard file", kUnpack},
    {"\x93numpy", "", "a NumPy .npy array", kNumPy},
    {"\x80", "", "a Python pickle", kNumPy},
    {"matlab", "mat-file", "a MATLAB file", kNumPy},
    {"par1\x15", "", "Parquet", kSaveAsCsv},
    {"dimodbqm", "", "a dimod model", "save it with dimod.serialization.coo.dump"},
    {"kstepmodel\x10", "", "a kstep model", kAsModel},
    {"\x10kstepcheckpoint", "", "a kstep checkpoint", kAsModel}};

}  // namespace

absl::Status RefuseForeign(absl::string_view bytes, absl::string_view name,
                           const ReadOptions& options) {
  if (options.format != Format::kAuto) return absl::OkStatus();
  const std::string top =
      absl::AsciiStrToLower(absl::StripPrefix(bytes, "\xEF\xBB\xBF").substr(0, 2000));
  std::string opening = top;
  std::erase_if(opening, absl::ascii_isspace);
  for (const Foreign& foreign : kForeign) {
    if (absl::StartsWith(opening, foreign.opening) &&
        absl::StrContains(absl::StrCat(top, name), foreign.sign)) {
      return Invalid("this is ", foreign.what, ", which is not read as a problem; ", foreign.way);
    }
  }
  return absl::OkStatus();
}

}  // namespace kstep
