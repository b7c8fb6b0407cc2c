#include "common/wire/states.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/base/status.h"
#include "common/search/search.h"

namespace kstep {
namespace {

bool AllFinite(const google::protobuf::RepeatedField<double>& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

absl::Status Check(const v1::States& proto) {
  const int states = proto.sizes_size(), edges = proto.u_size();
  if (proto.steps_left_size() != states || proto.typical_weights_size() != states ||
      proto.tolerances_size() != states || proto.v_size() != edges ||
      proto.couplings_size() != edges ||
      std::accumulate(proto.sizes().begin(), proto.sizes().end(), int64_t{0}) !=
          proto.gains_size()) {
    return Invalid("states: lengths disagree");
  }
  if (!AllFinite(proto.gains()) || !AllFinite(proto.couplings()) ||
      !AllFinite(proto.typical_weights()) || !AllFinite(proto.tolerances())) {
    return Invalid("states: a number is not finite");
  }
  uint64_t end = 0, last = 0;
  int edge = 0;
  for (int state = 0; state < states; ++state) {
    const uint32_t steps = proto.steps_left(state);
    if (steps < 1 || steps > std::min<uint32_t>(proto.sizes(state), kMaxFlips) ||
        proto.typical_weights(state) <= 0 || proto.tolerances(state) < 0) {
      return Invalid("state ", state, ": its steps or its scale are out of range");
    }
    end += proto.sizes(state);
    for (; edge < edges && proto.u(edge) < end; ++edge) {
      const uint64_t u = proto.u(edge), v = proto.v(edge), key = u << 32 | v;
      if (v <= u || v >= end || key <= last) return Invalid("state ", state, ": a bad edge");
      last = key;
    }
  }
  return edge == edges ? absl::OkStatus() : Invalid("states: an edge lies past the last row");
}

void ToProto(const States& states, v1::States* proto) {
  proto->Clear();
  proto->mutable_steps_left()->Add(states.steps_left.begin(), states.steps_left.end());
  proto->mutable_gains()->Add(states.gains.begin(), states.gains.end());
  // Every edge is written, and those that point down are written over: one spare place is enough.
  const int edges = states.neighbors.size() / 2;
  const auto room = [&](auto* field) {
    field->Reserve(edges + 1);
    return field->AddNAlreadyReserved(edges);
  };
  uint32_t *u = room(proto->mutable_u()), *v = room(proto->mutable_v());
  double* couplings = room(proto->mutable_couplings());
  size_t at = 0;
  for (size_t state = 0; state < states.size(); ++state) {
    proto->add_sizes(states.rows(state));
    proto->add_typical_weights(states.scales[state].typical);
    proto->add_tolerances(states.scales[state].tolerance);
    const uint32_t first = states.starts[state];
    for (uint32_t row = first; row < states.starts[state + 1]; ++row) {
      for (uint32_t edge = states.offsets[row]; edge < states.offsets[row + 1]; ++edge) {
        u[at] = row;
        v[at] = first + states.neighbors[edge];
        couplings[at] = states.couplings[edge];
        at += v[at] > row;
      }
    }
  }
}

void AppendFromProto(const v1::States& proto, States* states) {
  std::vector<uint32_t> cursors(proto.gains_size());
  for (const uint32_t row : proto.u()) ++cursors[row];
  for (const uint32_t row : proto.v()) ++cursors[row];
  for (uint32_t& cursor : cursors) {
    const uint32_t begin = states->offsets.back();
    states->offsets.push_back(begin + std::exchange(cursor, begin));
  }
  states->gains.insert(states->gains.end(), proto.gains().begin(), proto.gains().end());
  states->neighbors.resize(states->offsets.back());
  states->couplings.resize(states->offsets.back());
  uint32_t first = 0;
  for (int state = 0, edge = 0; state < proto.sizes_size(); first += proto.sizes(state++)) {
    states->starts.push_back(states->starts.back() + proto.sizes(state));
    states->steps_left.push_back(proto.steps_left(state));
    states->scales.push_back({proto.typical_weights(state), proto.tolerances(state)});
    for (; edge < proto.u_size() && proto.u(edge) < first + proto.sizes(state); ++edge) {
      const uint32_t at_u = cursors[proto.u(edge)]++, at_v = cursors[proto.v(edge)]++;
      states->neighbors[at_u] = proto.v(edge) - first;
      states->neighbors[at_v] = proto.u(edge) - first;
      states->couplings[at_u] = states->couplings[at_v] = proto.couplings(edge);
    }
  }
}

}  // namespace kstep
