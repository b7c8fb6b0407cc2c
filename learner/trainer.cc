#include "learner/trainer.h"

#include <algorithm>
#include <bit>

#include "common/base/status.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

using Clock = std::chrono::steady_clock;
using SavedMetrics = google::protobuf::RepeatedPtrField<v1::Checkpoint::Figure>;

double SecondsSince(Clock::time_point time) {
  return std::chrono::duration<double>(Clock::now() - time).count();
}

template <typename Pairs>
void Append(const Pairs& figures, SavedMetrics* saved) {
  for (const auto& [name, value] : figures) {
    v1::Checkpoint::Figure& figure = *saved->Add();
    figure.set_name(name);
    figure.set_value(value);
  }
}

Metrics MetricsOf(const ClusterStats& stats) {
  return {{"actors", stats.actors},
          {"oracles", stats.oracles},
          {"units", stats.units},
          {"repeated_leases", stats.repeated_leases},
          {"rollout_wait_seconds", stats.rollout_wait_seconds},
          {"label_wait_seconds", stats.label_wait_seconds},
          {"actor_seconds", stats.actor_seconds},
          {"oracle_seconds", stats.oracle_seconds}};
}

}  // namespace

bool IsEvaluated(const Settings& settings, int64_t updates) {
  if (settings.evaluate_every > 0) return updates % settings.evaluate_every == 0;
  // Ten times while the run doubles in length.
  return updates % (10 * std::bit_floor<uint64_t>(std::max<int64_t>(updates / 100, 1))) == 0;
}

Trainer::Trainer(const Settings& settings, const Limits& limits, Objective& objective,
                 Cluster& cluster, RunFolder& folder, v1::Checkpoint checkpoint, Records records)
    : settings_(settings),
      limits_(limits),
      objective_(objective),
      cluster_(cluster),
      folder_(folder),
      checkpoint_(std::move(checkpoint)),
      weights_(settings, checkpoint_),
      last_update_(weights_.NoUpdate()),
      counted_until_(Clock::now()),
      evaluator_(objective, limits.target_accuracy, std::move(records), checkpoint_, halt_) {
  for (const auto& total : checkpoint_.totals()) totals_[total.name()] = total.value();
  // As the cluster's times are, so that they can be compared.
  totals_["learn_seconds"] = 0;
  for (const std::string& name : objective.Counts()) totals_.try_emplace(name);
}

absl::StatusOr<Outcome> Trainer::Run(const std::stop_token& stop) {
  const std::stop_callback forward(stop, [this] { halt_.request_stop(); });
  absl::Status status = Train();
  const bool finished = status.ok() && weights_.updates() >= limits_.updates && evaluator_.Drain();
  halt_.request_stop();
  if (absl::IsCancelled(status)) status = absl::OkStatus();
  status.Update(evaluator_.status());
  status.Update(SaveCheckpoint());
  KSTEP_RETURN_IF_ERROR(status);
  const std::optional<Snapshot> passed = evaluator_.passed();
  if (!passed && !finished) {
    return absl::CancelledError(
        absl::StrCat("stopped and saved at update ", weights_.updates(),
                     "; the same command resumes, as does --run_dir alone"));
  }
  // The checkpoint before is then the last too, so losing either loses nothing.
  KSTEP_RETURN_IF_ERROR(folder_.Save(checkpoint_));
  Outcome outcome = {passed.value_or(TakeSnapshot(last_update_)), passed.has_value(),
                     weights_.skipped()};
  if (const auto latest = evaluator_.latest(); latest && latest->update == outcome.model.update()) {
    outcome.evaluation = latest->evaluation;
  } else {
    const auto& values = outcome.model.weights().values();
    // An earlier start judged it. A stop leaves it unjudged here, and ends the run all the same.
    outcome.evaluation =
        objective_.Evaluate(std::vector(values.begin(), values.end()), std::nullopt, stop)
            .value_or(Evaluation());
  }
  return outcome;
}

absl::Status Trainer::Train() {
  Progress progress(limits_.updates, limits_.target_accuracy.has_value());
  Clock::time_point saved = Clock::now();
  int64_t opened = weights_.updates();
  std::future<absl::StatusOr<Batch>> next;
  // Asks for the batch of `update` only once its units can be leased.
  const auto fetch = [&](int64_t update) {
    if (!next.valid() && update < opened) next = Fetch(update);
  };
  while (weights_.updates() < limits_.updates && !halt_.stop_requested()) {
    const int64_t update = weights_.updates();
    for (; opened <= update + settings_.lag && opened < limits_.updates; ++opened) {
      cluster_.Open(opened, weights_.ForActors(opened));
    }
    fetch(update);
    KSTEP_ASSIGN_OR_RETURN(const Batch batch, next.get());
    fetch(update + 1);
    absl::Status status = Learn(batch);
    // A continued run sets its earlier model aside at once, in case it is killed.
    const bool outdates = folder_.model_update() && weights_.updates() > folder_.model_update();
    if (status.ok() && (outdates || Clock::now() - saved >= limits_.checkpoint_every)) {
      status = SaveCheckpoint();
      saved = Clock::now();
    }
    if (!status.ok()) {
      halt_.request_stop();  // Or `next` would wait for its units.
      return status;
    }
    Report(progress);
  }
  return absl::OkStatus();
}

std::future<absl::StatusOr<Batch>> Trainer::Fetch(int64_t update) {
  return std::async(limits_.prepare_ahead ? std::launch::async : std::launch::deferred,
                    [this, update]() -> absl::StatusOr<Batch> {
                      KSTEP_ASSIGN_OR_RETURN(const std::vector<Unit> units,
                                             cluster_.Collect(update, halt_.get_token()));
                      return objective_.Prepare(update, units);
                    });
}

absl::Status Trainer::Learn(const Batch& batch) {
  const Clock::time_point started = Clock::now();
  const int64_t skipped = weights_.skipped();
  KSTEP_ASSIGN_OR_RETURN(const Losses losses, batch.losses(weights_.current()));
  std::optional<Snapshot> first;
  if (weights_.updates() == 0) first = TakeSnapshot({});
  KSTEP_ASSIGN_OR_RETURN(last_update_, weights_.Update(losses));
  if (first) {
    // The first update's losses and gradients are those of the weights at update 0.
    Append(last_update_, first->mutable_figures());
    evaluator_.Submit(*std::move(first));
  }
  if (weights_.skipped() > skipped && std::has_single_bit<uint64_t>(weights_.skipped())) {
    spdlog::warn(
        "update {} was not finite and was skipped ({} so far); try a lower --learning_rate",
        weights_.updates(), weights_.skipped());
  }
  for (const auto& [name, count] : batch.counts) totals_[name] += count;
  totals_["learn_seconds"] += SecondsSince(started);
  if (IsEvaluated(settings_, weights_.updates()) || weights_.updates() == limits_.updates) {
    evaluator_.Submit(TakeSnapshot(last_update_));
  }
  return absl::OkStatus();
}

void Trainer::Report(Progress& progress) {
  const std::optional<Judged> latest = evaluator_.latest();
  progress.Show(weights_.updates(), totals_["states"], latest);
  cluster_.Publish("update", "The updates done", weights_.updates());
  cluster_.Publish("learn_seconds_total", "Time spent on gradients and updates",
                   totals_["learn_seconds"]);
  if (!latest) return;
  for (const auto& [name, value] : latest->evaluation.metrics) {
    cluster_.Publish(name, "From the latest evaluation", value);
  }
}

Snapshot Trainer::TakeSnapshot(const Metrics& of_update) {
  CountTime();
  Snapshot snapshot;
  snapshot.set_update(weights_.updates());
  snapshot.mutable_weights()->mutable_values()->Assign(weights_.average().begin(),
                                                       weights_.average().end());
  Append(totals_, snapshot.mutable_figures());
  Append(of_update, snapshot.mutable_figures());
  Append(MetricsOf(cluster_.stats()), snapshot.mutable_figures());
  return snapshot;
}

absl::Status Trainer::SaveCheckpoint() {
  CountTime();
  checkpoint_.clear_totals();
  Append(totals_, checkpoint_.mutable_totals());
  weights_.Save(&checkpoint_);
  KSTEP_RETURN_IF_ERROR(evaluator_.Save(&checkpoint_));
  return folder_.Save(checkpoint_);
}

void Trainer::CountTime() {
  totals_["seconds"] += SecondsSince(counted_until_);
  counted_until_ = Clock::now();
}

}  // namespace kstep
