// Batches of states to and from protobuf.
#pragma once

#include "absl/status/status.h"
#include "common/policy/states.h"
#include "kstep/v1/work.pb.h"

namespace kstep {

void ToProto(const States& states, v1::States* proto);

absl::Status Check(const v1::States& proto);

// The message has passed that check.
void AppendFromProto(const v1::States& proto, States* states);

}  // namespace kstep
