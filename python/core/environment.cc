// A batch of searches, for kstep.Environment. Arrays have an entry for each vertex of each search.
#include "common/solve/trajectory.h"
#include "python/core/calls.h"

namespace kstep::python {
namespace {

class Searches {
 public:
  // Without `sides`, each starts at random.
  Searches(const std::vector<std::shared_ptr<Problem>>& problems,
           const std::optional<Input<uint8_t>>& sides, uint64_t seed, uint64_t episode)
      : random_({kReportStream, seed, episode, 0}) {
    for (const auto& problem : problems) {
      const size_t first = std::exchange(vertices_, vertices_ + problem->variables());
      if (sides && sides->size() < vertices_) Raise(Invalid("the sides do not fit the problems"));
      searches_.emplace_back(problem, sides
                                          ? Sides(sides->data() + first, sides->data() + vertices_)
                                          : RandomSides(problem->variables(), random_));
    }
  }

  nb::object Flip(const Input<uint32_t>& moves) {
    if (moves.size() != searches_.size()) Raise(Invalid("give one move for each search"));
    for (size_t i = 0; i < searches_.size(); ++i) {
      if (moves(i) < searches_[i].sides().size()) continue;
      Raise(Invalid("search ", i, " has no vertex ", moves(i)));
    }
    size_t i = 0;
    return PerSearch([&](Trajectory& search) { return search.Flip(moves(i++)); });
  }

  nb::object Choose(const Input<double>& scores) {
    if (scores.size() != vertices_) Raise(Invalid("the scores do not fit the searches"));
    const double* next = scores.data();
    return PerSearch([&](const Trajectory& search) -> int64_t {
      const size_t count = search.sides().size();
      return search.Choose({std::exchange(next, next + count), count}, random_);
    });
  }

  template <typename Get>
  nb::object PerSearch(Get get) {
    std::vector<std::invoke_result_t<Get, Trajectory&>> values;
    for (Trajectory& search : searches_) values.push_back(std::invoke(get, search));
    return ToNumPy(std::move(values));
  }

  template <typename Get>
  nb::object PerVertex(Get get) const {
    std::vector<std::invoke_result_t<Get, const Trajectory&, Vertex>> values;
    values.reserve(vertices_);
    for (const Trajectory& search : searches_) {
      for (Vertex v = 0; v < search.sides().size(); ++v)
        values.push_back(std::invoke(get, search, v));
    }
    return ToNumPy(std::move(values));
  }

 private:
  std::vector<Trajectory> searches_;
  size_t vertices_ = 0;
  Random random_;
};

}  // namespace

void BindEnvironment(nb::module_& module) {
  using Search = const Trajectory&;
  const auto per_vertex = [](auto get) {
    return [=](const Searches& s) { return s.PerVertex(get); };
  };
  const auto per_search = [](auto get) { return [=](Searches& s) { return s.PerSearch(get); }; };
  nb::class_<Searches>(module, "Searches")
      .def(nb::init<const std::vector<std::shared_ptr<Problem>>&,
                    const std::optional<Input<uint8_t>>&, uint64_t, uint64_t>(),
           nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("flip", &Searches::Flip)
      .def("choose", &Searches::Choose)
      .def("gains", per_vertex(&Trajectory::gain))
      .def("sides", per_vertex([](Search search, Vertex v) { return search.sides()[v]; }))
      .def("best_sides", per_vertex([](Search search, Vertex v) { return search.best_sides()[v]; }))
      .def("unvisited",
           per_vertex([](Search search, Vertex v) -> uint8_t { return search.IsNew(v); }))
      .def("values", per_search(&Trajectory::value))
      .def("best_values", per_search(&Trajectory::best_value));
}

}  // namespace kstep::python
