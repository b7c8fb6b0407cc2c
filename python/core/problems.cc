// Problems from arrays and files, and the files of their answers.
#include "python/core/problems.h"

#include <nanobind/stl/map.h>

#include <algorithm>

#include "common/base/file.h"
#include "common/formats/partition.h"
#include "common/graph/arrays.h"

namespace kstep::python {
namespace {

std::string Text(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

Problem MakeProblem(const std::string& kind, uint32_t vertices, const Input<uint32_t>& u,
                    const Input<uint32_t>& v, const Input<double>& weights,
                    const std::optional<Input<double>>& linear, double offset,
                    const std::string& duplicates) {
  const ProblemArrays arrays = {Named<ProblemKind>("problem", kind),
                                vertices,
                                View(u),
                                View(v),
                                View(weights),
                                linear ? View(*linear) : std::span<const double>(),
                                offset};
  // As for files, the memory that a number of vertices asks for must be borne out by the terms.
  const size_t backed = 2 * u.size() + arrays.linear.size() + kMaxIsolatedVertices;
  const ArrayRules rules = {Named<Duplicates>("duplicates", duplicates),
                            std::clamp<size_t>(backed, kMaxRequestedVertices, kMaxFileVertices),
                            kMaxFileEdges};
  return OrRaise(Call().Run([&](const StopCheck&) { return ProblemFromArrays(arrays, rules); }));
}

Problem Pose(const Problem& graph, const std::string& name) {
  const auto type = Named<ProblemType>("problem", name);
  if (type == ProblemKind::kMaxCut) return graph;
  if (type.definition().stated_as) {
    Raise(Invalid("`problem`: for terms that are not in a file, call kstep.", name));
  }
  return OrRaise(Call().Run([&](const StopCheck&) {
    Random random({});
    return type.Pose({graph.variables(), graph.terms().couplings}, random);
  }));
}

nb::tuple TermsOf(const Problem& problem) {
  const Terms terms = problem.terms();
  FlatTerms flat;
  flat.Add(terms);
  return nb::make_tuple(std::move(flat).Take(), terms.offset);
}

nb::tuple Read(const nb::bytes& path, const std::map<std::string, std::string>& texts) {
  const ReadOptions options = OrRaise(ParseReadOptions(texts));
  const std::string name = Text(path);
  ProblemFile file =
      OrRaise(Call().Run([&](const StopCheck&) { return ReadProblem(name, options); }));
  nb::list names;
  for (Vertex v = 0; v < file.names.size(); ++v) names.append(file.names[v]);
  return nb::make_tuple(std::move(file.problem), names, HasColumns(file.format));
}

VertexNames NamesOf(const std::vector<std::string>& texts) {
  VertexNames names;
  for (const std::string& text : texts) names.Add(text);
  return names;
}

void WritePartition(const nb::bytes& path, const Problem& problem,
                    const std::vector<std::string>& names,
                    const std::vector<Input<uint8_t>>& rows) {
  std::vector<Sides> samples;
  for (const Input<uint8_t>& row : rows) samples.emplace_back(row.data(), row.data() + row.size());
  Raise(WriteOutput(Text(path), FormatPartition(problem, NamesOf(names), samples)));
}

}  // namespace

void BindProblems(nb::module_& module) {
  nb::class_<Problem>(module, "Problem")
      .def_prop_ro("kind", [](const Problem& problem) { return AbslUnparseFlag(problem.kind()); })
      .def("terms", TermsOf)
      .def("objective", [](const Problem& problem, const Input<uint8_t>& sides) {
        if (sides.size() != problem.variables()) Raise(Invalid("the values do not fit"));
        return problem.Objective(View(sides));
      });
  module.def("make_problem", MakeProblem, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg(), nb::arg());
  module.def("pose", Pose);
  module.def("read_problem", Read);
  module.def("files_at", [](const nb::bytes& path) {
    std::vector<nb::bytes> files;
    for (const std::string& file : OrRaise(ProblemFilesAt({Text(path)}))) {
      files.emplace_back(file.data(), file.size());
    }
    return files;
  });
  module.def("read_partition",
             [](const nb::bytes& path, const std::vector<std::string>& names, bool partial) {
               return ToNumPy(OrRaise(ReadPartition(Text(path), NamesOf(names), partial)));
             });
  module.def("check_output", [](const nb::bytes& path, const std::vector<nb::bytes>& given) {
    std::vector<std::string> inputs;
    for (const nb::bytes& input : given) inputs.push_back(Text(input));
    Raise(CheckOutput(Text(path), inputs));
  });
  module.def("write_partition", WritePartition);
  module.def("write_output", [](const nb::bytes& path, const nb::bytes& bytes) {
    Raise(WriteOutput(Text(path), Text(bytes)));
  });
}

}  // namespace kstep::python
