#include "learner/run.h"

#include <algorithm>
#include <cerrno>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/base/file.h"
#include "common/base/status.h"
#include "common/flags/reading.h"
#include "learner/own_graphs.h"
#include "learner/trainer.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<fs::path> MakeNewFolder() {
  std::error_code error;
  fs::create_directory("runs", error);
  for (int number = 1; !error; ++number) {
    const fs::path path = fs::path("runs") / std::to_string(number);
    if (fs::create_directory(path, error)) return path;
  }
  return Invalid("cannot make a folder under runs/ (", error.message(), "); give --run_dir");
}

std::string QuoteForShell(const std::string& word) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || std::strchr("/._-", c); };
  if (std::ranges::all_of(word, is_plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
}

absl::StatusOr<v1::Checkpoint> FirstCheckpoint(const Settings& settings,
                                               const SettingsText& saved_form,
                                               const Request& request, const Objective& objective) {
  std::vector<float> weights = objective.InitialWeights();
  if (const std::optional<Model>& model = request.init_model) {
    if (model->policy != settings.policy || model->Weights().size() != weights.size() ||
        objective.ToTensors(model->Weights()) != model->tensors) {
      return Invalid("--init_model: it does not fit this --policy, --width and --layers");
    }
    weights = model->Weights();
  }
  v1::Checkpoint checkpoint;
  for (const auto& [name, value] : saved_form) {
    v1::Setting& setting = *checkpoint.add_settings();
    setting.set_name(name);
    setting.set_value(value);
  }
  TrainedWeights::Begin(settings, weights, &checkpoint);
  return checkpoint;
}

absl::Status CheckResumable(const Settings& settings, const SettingsText& saved_form,
                            const Limits& limits, size_t parameters,
                            const v1::Checkpoint& checkpoint, const RunFolder& folder) {
  KSTEP_RETURN_IF_ERROR(CheckSameRun(saved_form, checkpoint));
  KSTEP_RETURN_IF_ERROR(TrainedWeights::Check(settings, parameters, checkpoint));
  const bool passed = checkpoint.has_passed() && checkpoint.target() == limits.target_accuracy;
  const int64_t update = std::max(checkpoint.update(), folder.model_update().value_or(0));
  if (update <= limits.updates || passed) return absl::OkStatus();
  return Invalid("its run is at update ", update, ", past --updates=", limits.updates);
}

// A file of that name that is there already is the user's own, and stays as it is.
absl::Status WriteFlags(const fs::path& path, const Settings& settings,
                        const LearnerOptions& options) {
  if (std::error_code ignored; fs::exists(path, ignored)) return absl::OkStatus();
  SettingsText text = ToText(settings);
  text["graphs"] = absl::StrJoin(options.graphs, ",");
  text["init_model"] = options.init_model;
  text.insert(options.reading.begin(), options.reading.end());
  std::string flags;
  for (const auto& [name, value] : text) {
    if (!value.empty()) absl::StrAppend(&flags, "--", name, "=", value, "\n");
  }
  return WriteFileAtomically(path, flags);
}

void NoteKernels(const std::string& kernels, v1::Checkpoint* checkpoint) {
  if (!checkpoint->kernels().empty() && checkpoint->kernels() != kernels) {
    spdlog::warn(
        "the run began with {} and goes on with {}, so its model may differ in the last "
        "bits from an unbroken run's",
        checkpoint->kernels(), kernels);
  }
  checkpoint->set_kernels(kernels);
}

void Announce(const Outcome& outcome, const Limits& limits, const Objective& objective,
              const fs::path& model) {
  const int64_t updates = outcome.model.update();
  if (outcome.passed) {
    absl::PrintF("Reached %g%% at update %d.\n", 100 * *limits.target_accuracy, updates);
  } else if (limits.target_accuracy) {
    absl::PrintF("Finished %d updates without proving %g%%. More --updates continue the run.\n",
                 updates, 100 * *limits.target_accuracy);
  } else {
    absl::PrintF("Finished %d updates.\n", updates);
  }
  if (outcome.skipped > 0) {
    absl::PrintF("%d updates were not finite, and were skipped. The model may be of no use.\n",
                 outcome.skipped);
  }
  const Evaluation& evaluation = outcome.evaluation;
  if (!evaluation.summary.empty()) absl::PrintF("Validation: %s\n", evaluation.summary);
  if (!evaluation.beaten_by.empty()) {
    absl::PrintF(
        "The model is %s, and it is worse than %s.\nIf the run diverged, start again with a "
        "lower --learning_rate. If it was only short, give more --updates.\n",
        model.string(), evaluation.beaten_by);
    return;
  }
  const fs::path kstep = fs::path(program_invocation_name).replace_filename("kstep");
  absl::PrintF("The model is %s. Try it:\n  %s %s\n", model.string(), QuoteForShell(kstep),
               objective.NextCommand(QuoteForShell(model)));
}

v1::Job MakeJob(const Settings& settings, const OwnGraphs& own) {
  v1::Job job;
  for (const auto& [name, value] : ToText(settings)) (*job.mutable_settings())[name] = value;
  job.mutable_graphs()->Assign(own.training_hashes.begin(), own.training_hashes.end());
  return job;
}

// What the command leaves out comes from the run that it resumes. So do the limits, if it gives
// neither a limit nor a setting.
absl::Status Recall(const v1::Checkpoint& checkpoint, const RunFolder& folder,
                    LearnerOptions& options) {
  Request& request = options.request;
  if (request.chosen.empty() && !request.updates && !request.target_accuracy) {
    if (checkpoint.target() > 0) request.target_accuracy = checkpoint.target();
    if (checkpoint.last_update() > 0) request.updates = checkpoint.last_update();
    if (!request.updates && !request.target_accuracy) request.updates = folder.model_update();
  }
  if (!options.graphs.empty()) return absl::OkStatus();
  options.graphs.assign(checkpoint.graph_paths().begin(), checkpoint.graph_paths().end());
  for (const v1::Setting& flag : checkpoint.reading())
    options.reading.emplace(flag.name(), flag.value());
  const auto had_graphs = [](const v1::Setting& s) {
    return s.name() == "graphs" && !s.value().empty();
  };
  if (!options.graphs.empty() || std::ranges::none_of(checkpoint.settings(), had_graphs))
    return absl::OkStatus();
  return Invalid("its run had --graphs, and does not say where they are; give them again");
}

void Remember(const LearnerOptions& options, const Limits& limits, v1::Checkpoint* checkpoint) {
  checkpoint->set_last_update(limits.updates);
  // A run that is killed before its first save must still know its target.
  if (checkpoint->update() == 0 && !checkpoint->has_passed())
    checkpoint->set_target(limits.target_accuracy.value_or(0));
  checkpoint->clear_graph_paths();
  for (const std::string& path : options.graphs)
    checkpoint->add_graph_paths(path == "-" ? path : fs::absolute(path).string());
  checkpoint->clear_reading();
  for (const auto& [name, value] : options.reading) {
    v1::Setting& flag = *checkpoint->add_reading();
    flag.set_name(name);
    flag.set_value(value);
  }
}

// Bad flags are refused before any folder is made.
absl::StatusOr<std::unique_ptr<RunFolder>> OpenFolder(const LearnerOptions& options) {
  if (std::error_code ignored; fs::is_directory(options.run_dir, ignored))
    return RunFolder::Open(options.run_dir);
  KSTEP_ASSIGN_OR_RETURN(const Settings settings, ChooseSettings(options.request, std::nullopt));
  KSTEP_RETURN_IF_ERROR(RefuseUnusedSettings(settings, !options.graphs.empty()));
  KSTEP_RETURN_IF_ERROR(StartTorch(options.device, settings.torch_threads));
  if (!options.run_dir.empty()) return RunFolder::Open(options.run_dir);
  KSTEP_ASSIGN_OR_RETURN(const fs::path path, MakeNewFolder());
  return RunFolder::Open(path);
}

absl::StatusOr<OwnGraphs> ReadGraphs(const LearnerOptions& options, const Settings& settings) {
  KSTEP_RETURN_IF_ERROR(RefuseUnusedSettings(settings, !options.graphs.empty()));
  KSTEP_ASSIGN_OR_RETURN(const ReadOptions reading, ParseReadOptions(options.reading));
  KSTEP_ASSIGN_OR_RETURN(OwnGraphs own, ReadOwnGraphs(options.graphs, reading, settings));
  KSTEP_RETURN_IF_ERROR(RefuseUnusedReadingFlags(own.formats));
  if (own.formats.size() == 1 && settings.holdout > 0)
    KSTEP_RETURN_IF_ERROR(RefuseUnused({"holdout"}, "with one graph"));
  return own;
}

}  // namespace

absl::Status RunLearner(LearnerOptions options, const std::stop_token& stop) {
  const Request& request = options.request;
  KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<RunFolder> folder, OpenFolder(options));
  const std::string name = folder->path().string();
  KSTEP_ASSIGN_OR_RETURN(std::optional<v1::Checkpoint> checkpoint, folder->Load());
  const bool resumes = checkpoint.has_value();
  if (resumes) KSTEP_RETURN_IF_ERROR(At(name, Recall(*checkpoint, *folder, options)));
  KSTEP_ASSIGN_OR_RETURN(const Settings settings, ChooseSettings(request, checkpoint));
  KSTEP_RETURN_IF_ERROR(StartTorch(options.device, settings.torch_threads));
  KSTEP_ASSIGN_OR_RETURN(OwnGraphs own, ReadGraphs(options, settings));
  const SettingsText saved_form = SavedForm(settings, request, own.hash, checkpoint);
  const Limits limits = {.updates = request.updates.value_or(settings.schedule_updates),
                         .target_accuracy = request.target_accuracy,
                         .checkpoint_every = options.checkpoint_every,
                         .prepare_ahead = options.device == Device::kCuda};
  const v1::Job job = MakeJob(settings, own);
  KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<Task> task, MakeTask(job, std::move(own.training)));
  const std::unique_ptr<Objective> objective =
      MakeObjective(settings, settings.Source(std::move(own.validation)), options.device);

  if (resumes) {
    KSTEP_RETURN_IF_ERROR(At(name, CheckResumable(settings, saved_form, limits, task->parameters(),
                                                  *checkpoint, *folder)));
    spdlog::info("resuming {} at update {}", name, checkpoint->update());
  } else {
    KSTEP_ASSIGN_OR_RETURN(checkpoint, FirstCheckpoint(settings, saved_form, request, *objective));
  }
  KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<Cluster> cluster,
                         Cluster::Start(options.cluster, *task, job, own.training_encoded,
                                        settings.units, settings.lag));
  NoteKernels(DescribeKernels(options.device), &*checkpoint);
  Remember(options, limits, &*checkpoint);
  // Only now does the folder belong to this run.
  if (!resumes) KSTEP_RETURN_IF_ERROR(folder->Save(*checkpoint));
  KSTEP_RETURN_IF_ERROR(WriteFlags(folder->flags(), settings, options));
  KSTEP_ASSIGN_OR_RETURN(Records records, Records::Open(*folder, *checkpoint));

  Trainer trainer(settings, limits, *objective, *cluster, *folder, *std::move(checkpoint),
                  std::move(records));
  KSTEP_ASSIGN_OR_RETURN(const Outcome outcome, At(name, trainer.Run(stop)));
  const auto& weights = outcome.model.weights().values();
  KSTEP_RETURN_IF_ERROR(folder->SaveModel(
      {settings.policy, saved_form, outcome.model.update(),
       objective->ToTensors({weights.data(), static_cast<size_t>(weights.size())})}));
  cluster->Finish();
  Announce(outcome, limits, *objective, folder->model());
  return absl::OkStatus();
}

}  // namespace kstep
