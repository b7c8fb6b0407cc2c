#include "learner/evaluator.h"

#include "common/base/status.h"

namespace kstep {
namespace {

constexpr size_t kMostPending = 3;

// What a resume with a new target judges first. It has no figures, and so leaves no record.
Snapshot ModelSoFar(const v1::Checkpoint& checkpoint) {
  Snapshot snapshot = checkpoint.passed();
  snapshot.clear_figures();
  if (!checkpoint.has_passed()) {
    snapshot.set_update(checkpoint.update());
    *snapshot.mutable_weights() = checkpoint.average();
  }
  return snapshot;
}

}  // namespace

Evaluator::Evaluator(Validation& validation, std::optional<double> target, Records records,
                     const v1::Checkpoint& checkpoint, std::stop_source halt)
    : validation_(validation),
      target_(target),
      halt_(std::move(halt)),
      records_(std::move(records)),
      pending_(checkpoint.pending().begin(), checkpoint.pending().end()),
      on_halt_(halt_.get_token(), [this] {
        const absl::MutexLock lock(&mutex_);
        halted_ = true;
      }) {
  if (checkpoint.has_passed() && checkpoint.target() == target) {
    passed_ = checkpoint.passed();
    halt_.request_stop();
  } else if (target && checkpoint.target() != target && checkpoint.update() > 0) {
    pending_.push_front(ModelSoFar(checkpoint));
  }
  thread_ = std::thread([this] { Run(); });
}

Evaluator::~Evaluator() {
  halt_.request_stop();
  thread_.join();
}

void Evaluator::Run() {
  const auto has_work = [this] { return halted_ || !pending_.empty(); };
  for (bool ended = false; !ended;) {
    std::vector<float> weights;
    {
      const absl::MutexLock lock(&mutex_, absl::Condition(&has_work));
      if (halted_) return;
      const auto& values = pending_.front().weights().values();
      weights.assign(values.begin(), values.end());
    }
    const absl::StatusOr<Evaluation> evaluation =
        validation_.Evaluate(weights, target_, halt_.get_token());
    if (absl::IsCancelled(evaluation.status())) return;
    const absl::MutexLock lock(&mutex_);
    status_ = evaluation.ok() ? Record(*evaluation) : evaluation.status();
    ended = !status_.ok() || passed_;
  }
  halt_.request_stop();
}

absl::Status Evaluator::Record(const Evaluation& evaluation) {
  const Snapshot& snapshot = pending_.front();
  Metrics metrics = evaluation.metrics;
  for (const auto& figure : snapshot.figures()) metrics.emplace_back(figure.name(), figure.value());
  if (!snapshot.figures().empty()) {
    KSTEP_RETURN_IF_ERROR(records_.Append(snapshot.update(), metrics));
  }
  latest_ = {snapshot.update(), evaluation};
  if (evaluation.passed) passed_ = snapshot;
  pending_.pop_front();
  return absl::OkStatus();
}

void Evaluator::AwaitAtMost(size_t pending) {
  const auto ready = [&] { return halted_ || pending_.size() <= pending; };
  mutex_.Await(absl::Condition(&ready));
}

void Evaluator::Submit(Snapshot snapshot) {
  const absl::MutexLock lock(&mutex_);
  pending_.push_back(std::move(snapshot));
  AwaitAtMost(kMostPending);
}

bool Evaluator::Drain() {
  const absl::MutexLock lock(&mutex_);
  AwaitAtMost(0);
  return pending_.empty();
}

absl::Status Evaluator::status() const {
  const absl::MutexLock lock(&mutex_);
  return status_;
}

std::optional<Judged> Evaluator::latest() const {
  const absl::MutexLock lock(&mutex_);
  return latest_;
}

std::optional<Snapshot> Evaluator::passed() const {
  const absl::MutexLock lock(&mutex_);
  return passed_;
}

absl::Status Evaluator::Save(v1::Checkpoint* checkpoint) const {
  const absl::MutexLock lock(&mutex_);
  checkpoint->mutable_pending()->Assign(pending_.begin(), pending_.end());
  checkpoint->clear_passed();
  if (passed_) *checkpoint->mutable_passed() = *passed_;
  checkpoint->set_target(target_.value_or(0));
  return records_.Save(checkpoint);
}

}  // namespace kstep
