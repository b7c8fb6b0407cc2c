#include "python/core/labels.h"

namespace kstep::python {
namespace {

nb::tuple LabelOne(const Problem& problem, const Input<uint8_t>& sides, int64_t k, bool exactly,
                   const std::vector<Vertex>& frozen, bool with_move_values, double time_limit) {
  Query query = QueryOf(problem, sides, k, exactly, frozen);
  query.with_move_values = with_move_values;
  Label label;
  Raise(
      Call(time_limit).Run([&](const StopCheck& stop) { return FindLabel(query, &label, stop); }));
  return nb::make_tuple(label.improvement, label.first_moves, label.trajectory, label.move_values);
}

nb::tuple LabelBatch(nb::handle given, int threads, double query_time_limit, double time_limit) {
  const Batch batch(given);
  const PackedQueries& queries = batch.queries();
  LabelArrays labels(queries.states, queries.sides.size(), queries.with_move_values);
  ThreadPool pool(OrRaise(ChooseThreads(threads)));
  Raise(Call(time_limit).Run([&](const StopCheck& stop) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(const PackedBatch opened, batch.Open(labels.view()));
    return LabelAll(opened, pool, {.time_limit = query_time_limit, .stop = stop});
  }));
  return std::move(labels).Take();
}

}  // namespace

template <typename T>
std::span<const T> Batch::Field(nb::handle object, const char* name) {
  const nb::object field = object.attr(name);
  if (field.is_none()) return {};
  const auto array = nb::cast<Input<T>>(field);
  arrays_.emplace_back(array);
  return View(array);
}

Batch::Batch(nb::handle batch) {
  queries_ = {.states = nb::len(batch),
              .sides = Field<uint8_t>(batch, "sides"),
              .frozen = Field<uint8_t>(batch, "frozen"),
              .k = Field<uint32_t>(batch, "k"),
              .exactly = nb::cast<bool>(batch.attr("exactly")),
              .with_move_values = nb::cast<bool>(batch.attr("move_values"))};
  if (const nb::object shared = batch.attr("shared"); !shared.is_none()) {
    shared_ = nb::cast<std::shared_ptr<Problem>>(shared.attr("_native"));
    return;
  }
  const nb::object graphs = batch.attr("graphs");
  queries_.kind = Named<ProblemKind>("problem", nb::cast<std::string>(graphs.attr("kind")));
  queries_.vertices = Field<uint32_t>(graphs, "vertices");
  queries_.edges = Field<uint32_t>(graphs, "edges");
  queries_.u = Field<uint32_t>(graphs, "u");
  queries_.v = Field<uint32_t>(graphs, "v");
  queries_.weights = Field<double>(graphs, "weights");
  queries_.linear = Field<double>(graphs, "linear");
}

void BindLabels(nb::module_& module) {
  module.def("label", LabelOne);
  module.def("label_batch", LabelBatch);
}

}  // namespace kstep::python
