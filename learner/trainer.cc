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
  return {{"actors", stats.actors.joined},
          {"oracles", stats.oracles.joined},
          {"gradient_workers", stats.gradients.joined},
          {"units", stats.units},
          {"repeated_leases", stats.repeated_leases},
          {"rollout_wait_seconds", stats.actors.wait_seconds},
          {"label_wait_seconds", stats.oracles.wait_seconds},
          {"actor_seconds", stats.actors.seconds},
          {"oracle_seconds", stats.oracles.seconds},
          {"gradient_seconds", stats.gradients.seconds}};
}

Metrics CountsOf(const Losses& losses, const Settings& settings) {
  const auto& [imitation, reinforcement] = losses;
  Metrics counts = {{"states", imitation.states + reinforcement.states},
                    {"episodes", reinforcement.terms}};
  if (settings.policy == PolicyKind::kSweep) return counts;
  counts.insert(counts.end(),
                {{"labels_kept", imitation.terms}, {"labels_screened", imitation.screened}});
  return counts;
}

// Whether the model is evaluated once this many updates are done.
bool IsEvaluated(const Settings& settings, int64_t updates) {
  if (settings.evaluate_every > 0) return updates % settings.evaluate_every == 0;
  // Ten times while the run doubles in length.
  return updates % (10 * std::bit_floor<uint64_t>(std::max<int64_t>(updates / 100, 1))) == 0;
}

}  // namespace

Trainer::Trainer(const Settings& settings, const Layout& layout, const Limits& limits,
                 Validation& validation, Cluster& cluster, RunFolder& folder,
                 v1::Checkpoint checkpoint, Records records)
    : settings_(settings),
      limits_(limits),
      validation_(validation),
      cluster_(cluster),
      folder_(folder),
      checkpoint_(std::move(checkpoint)),
      weights_(settings, layout, checkpoint_),
      last_update_(weights_.NoUpdate()),
      counted_until_(Clock::now()),
      evaluator_(validation, limits.target_accuracy, std::move(records), checkpoint_, halt_) {
  for (const auto& total : checkpoint_.totals()) totals_[total.name()] = total.value();
  totals_["learn_seconds"] = 0;
  for (const auto& [name, none] : CountsOf({}, settings)) totals_.try_emplace(name);
}

absl::StatusOr<Outcome> Trainer::Run(const Progress::Sink& sink, const std::stop_token& stop) {
  const std::stop_callback forward(stop, [this] { halt_.request_stop(); });
  absl::Status status = Train(sink);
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
        validation_.Evaluate(std::vector(values.begin(), values.end()), std::nullopt, stop)
            .value_or(Evaluation());
  }
  return outcome;
}

absl::Status Trainer::Train(const Progress::Sink& sink) {
  Progress progress(limits_.updates, limits_.target_accuracy.has_value(), sink);
  Clock::time_point saved = Clock::now();
  int64_t opened = weights_.updates();
  while (weights_.updates() < limits_.updates && !halt_.stop_requested()) {
    for (; opened <= weights_.updates() + settings_.lag && opened < limits_.updates; ++opened) {
      cluster_.Open(opened, weights_.ForActors(opened));
    }
    KSTEP_ASSIGN_OR_RETURN(const Losses losses,
                           cluster_.Differentiate(weights_.current(), halt_.get_token()));
    Learn(losses);
    // A continued run sets its earlier model aside at once, in case it is killed.
    const bool outdates = folder_.model_update() && weights_.updates() > folder_.model_update();
    if (outdates || Clock::now() - saved >= limits_.checkpoint_every) {
      KSTEP_RETURN_IF_ERROR(SaveCheckpoint());
      saved = Clock::now();
    }
    Report(progress);
  }
  return absl::OkStatus();
}

void Trainer::Learn(const Losses& losses) {
  const int64_t skipped = weights_.skipped();
  std::optional<Snapshot> first;
  if (weights_.updates() == 0) first = TakeSnapshot({});
  const Clock::time_point started = Clock::now();
  last_update_ = weights_.Update(losses);
  update_seconds_ += SecondsSince(started);
  if (first) {
    // The first update's losses and gradients are those of the weights at update 0.
    Append(last_update_, first->mutable_figures());
    Submit(*std::move(first));
  }
  if (weights_.skipped() > skipped && std::has_single_bit<uint64_t>(weights_.skipped())) {
    spdlog::warn(
        "update {} was not finite and was skipped ({} so far); try a lower --learning_rate",
        weights_.updates(), weights_.skipped());
  }
  for (const auto& [name, count] : CountsOf(losses, settings_)) totals_[name] += count;
  totals_["learn_seconds"] = update_seconds_ + cluster_.stats().gradients.wait_seconds;
  if (IsEvaluated(settings_, weights_.updates()) || weights_.updates() == limits_.updates) {
    Submit(TakeSnapshot(last_update_));
  }
}

void Trainer::Submit(Snapshot snapshot) {
  const Clock::time_point started = Clock::now();
  evaluator_.Submit(std::move(snapshot));
  evaluation_seconds_ += SecondsSince(started);
}

void Trainer::Report(Progress& progress) {
  const std::optional<Judged> latest = evaluator_.latest();
  progress.Show(weights_.updates(), totals_["states"], latest);
  progress.ShowLimit(cluster_.stats(), evaluation_seconds_);
  cluster_.Publish("update", "The updates done", weights_.updates());
  cluster_.Publish("learn_seconds_total", "Time waited for gradients, and spent on updates",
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
