// `learner --join`: takes the gradients of another learner's shards.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "common/work/task.h"

namespace kstep {

using TaskMaker = std::function<absl::StatusOr<std::unique_ptr<Task>>(const v1::Job&)>;

// Takes the token, TLS and the rest from the flags. Returns as StayJoined does.
absl::Status RunGradientWorker(const std::string& learner, int threads, const TaskMaker& make_task,
                               const std::stop_token& stop);

}  // namespace kstep
