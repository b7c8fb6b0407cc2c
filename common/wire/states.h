// Batches of states to and from protobuf.
#pragma once

#include "absl/status/status.h"
#include "common/policy/states.h"
#include "kstep/v1/work.pb.h"

namespace kstep {

void ToProto(const States& states, v1::States* proto);

// Checks everything, and adds the states to the end of `states`, which an error leaves unusable.
absl::Status AppendFromProto(const v1::States& proto, States* states);

}  // namespace kstep
