#include "learner/run.h"

#include <algorithm>
#include <cerrno>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/base/file.h"
#include "common/base/status.h"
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
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || std::strchr("/._-:", c); };
  if (std::ranges::all_of(word, is_plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
}

// Inputs that the model never had start with no weight, so that it begins by scoring as it did.
absl::StatusOr<std::vector<float>> WeightsToTune(Model model, const Settings& settings,
                                                 const NetworkInfo& network) {
  const Layout& layout = network.layout;
  if (settings.continuations && !model.tensors.empty() && !layout.Fits(model.tensors)) {
    if (Tensor& embed = model.tensors[0]; embed.shape == std::vector{kInputs, settings.width}) {
      embed.shape[0] = settings.shape().inputs();
      embed.values.resize(size_t{1} * embed.shape[0] * settings.width);
    }
  }
  if (model.policy != settings.policy) {
    return Invalid("--init_model: this is a ", AbslUnparseFlag(model.policy),
                   " model, which does not fit --policy=", AbslUnparseFlag(settings.policy));
  }
  if (layout.Fits(model.tensors)) return model.Weights();
  if (!network.name.empty()) {
    return Invalid(
        "--init_model: its ", model.tensors.size(),
        " tensors must have the names, shapes and order of the ", layout.slots().size(),
        " of --network. To fine-tune ours, pass the model to Lookahead.__init__ in a subclass");
  }
  return Invalid("--init_model: it does not fit this --width, --layers and --continuations");
}

absl::StatusOr<v1::Checkpoint> FirstCheckpoint(const Settings& settings,
                                               const SettingsText& saved_form,
                                               const Request& request, const Task& task) {
  const Layout& layout = task.network().layout;
  KSTEP_ASSIGN_OR_RETURN(const std::vector<float> weights,
                         request.init_model
                             ? WeightsToTune(*request.init_model, settings, task.network())
                             : task.InitialWeights());
  v1::Checkpoint checkpoint;
  for (const auto& [name, value] : saved_form) {
    v1::Setting& setting = *checkpoint.add_settings();
    setting.set_name(name);
    setting.set_value(value);
  }
  for (const Slot& slot : request.network.empty() ? std::span<const Slot>() : layout.slots()) {
    v1::Tensor& tensor = *checkpoint.add_layout();
    tensor.set_name(slot.name);
    tensor.mutable_shape()->Assign(slot.shape.begin(), slot.shape.end());
  }
  TrainedWeights::Begin(settings, weights, &checkpoint);
  return checkpoint;
}

absl::Status CheckResumable(const Settings& settings, const SettingsText& saved_form,
                            const Limits& limits, const Layout& layout,
                            const v1::Checkpoint& checkpoint, const RunFolder& folder) {
  KSTEP_RETURN_IF_ERROR(CheckSameRun(saved_form, checkpoint));
  if (!checkpoint.layout().empty()) {
    KSTEP_ASSIGN_OR_RETURN(const Model model, ModelOf(checkpoint));
    if (!layout.Fits(model.tensors)) {
      return Invalid(
          "--network had other parameters in its run, or had them in another order; give another "
          "--run_dir");
    }
  }
  KSTEP_RETURN_IF_ERROR(TrainedWeights::Check(settings, layout.size(), checkpoint));
  const bool passed = checkpoint.has_passed() && checkpoint.target() == limits.target_accuracy;
  const int64_t update = std::max(checkpoint.update(), folder.model_update().value_or(0));
  if (update <= limits.updates || passed) return absl::OkStatus();
  return Invalid("its run is at update ", update, ", past --updates=", limits.updates,
                 "; give at least that many, or another --run_dir");
}

// A file of that name that is there already is the user's own, and stays as it is.
absl::Status WriteFlags(const fs::path& path, const Settings& settings, const RunOptions& options) {
  if (std::error_code ignored; fs::exists(path, ignored)) return absl::OkStatus();
  SettingsText text = ToText(settings);
  text["graphs"] = absl::StrJoin(options.graphs, ",");
  text["init_model"] = options.init_model;
  // A class that kstep.train pickled is gone once the run is.
  if (!absl::StrContains(options.module, ".pickle:")) text["network"] = options.module;
  // Files that say which problem they hold must not be told another.
  if (!options.graphs.empty()) text.erase("problem");
  text.insert(options.reading.begin(), options.reading.end());
  std::string flags;
  for (const auto& [name, value] : text) {
    if (!value.empty()) absl::StrAppend(&flags, "--", name, "=", value, "\n");
  }
  return WriteFileAtomically(path, flags);
}

void NoteKernels(const NetworkInfo& network, bool on_gpu, v1::Checkpoint* checkpoint) {
  std::string kernels = on_gpu ? "CUDA" : "Highway";
  if (!network.name.empty()) {
    kernels = absl::StrCat("version ", network.code, " of the module", on_gpu ? " on CUDA" : "");
  }
  if (!checkpoint->kernels().empty() && checkpoint->kernels() != kernels) {
    spdlog::warn(
        "the run began with {} and goes on with {}, so its model may differ from an unbroken run's",
        checkpoint->kernels(), kernels);
  }
  checkpoint->set_kernels(kernels);
}

std::string Summarize(const Outcome& outcome, const Limits& limits, const RunOptions& options,
                      const Validation& validation, const fs::path& model) {
  const int64_t updates = outcome.model.update();
  const double target = 100 * limits.target_accuracy.value_or(0);
  std::string text =
      outcome.passed ? absl::StrFormat("Reached %g%% at update %d.\n", target, updates)
      : limits.target_accuracy
          ? absl::StrFormat(
                "Finished %d updates without proving %g%%. More --updates continue the run.\n",
                updates, target)
          : absl::StrFormat("Finished %d update%s.\n", updates, updates == 1 ? "" : "s");
  if (outcome.skipped > 0) {
    absl::StrAppend(&text, outcome.skipped,
                    " updates were not finite, and were skipped. The model may be of no use.\n");
  }
  const Evaluation& evaluation = outcome.evaluation;
  if (!evaluation.summary.empty()) absl::StrAppend(&text, "Validation: ", evaluation.summary, "\n");
  absl::StrAppend(&text, "The model is ", model.string());
  if (!evaluation.beaten_by.empty()) {
    return absl::StrCat(text, ", and it is worse than ", evaluation.beaten_by,
                        ".\nIf the run diverged, start again with a lower --learning_rate. If it "
                        "was only short, give more --updates.\n");
  }
  absl::StrAppend(&text, ". Try it:\n  ", QuoteForShell(options.kstep_command), " ",
                  validation.NextCommand(QuoteForShell(model)));
  if (!options.module.empty()) absl::StrAppend(&text, " --network=", QuoteForShell(options.module));
  if (!options.graphs.empty() && options.reading.contains("problem")) {
    absl::StrAppend(&text, " --problem=", options.reading.at("problem"));
  }
  return text + "\n";
}

v1::Job MakeJob(const Settings& settings, const OwnGraphs& own, const NetworkInfo& network) {
  v1::Job job;
  job.set_network(network.name);
  job.set_network_code(network.code);
  for (const auto& [name, value] : ToText(settings)) (*job.mutable_settings())[name] = value;
  job.mutable_graphs()->Assign(own.training_hashes.begin(), own.training_hashes.end());
  return job;
}

// What the command leaves out comes from the run that it resumes. So do the limits, if it gives
// neither a limit nor a setting.
absl::Status Recall(const v1::Checkpoint& checkpoint, const RunFolder& folder,
                    RunOptions& options) {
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

void Remember(const RunOptions& options, const Limits& limits, v1::Checkpoint* checkpoint) {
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
absl::StatusOr<std::unique_ptr<RunFolder>> OpenFolder(const RunOptions& options,
                                                      const OpenNetworkFor& open_network) {
  if (std::error_code ignored; fs::is_directory(options.run_dir, ignored))
    return RunFolder::Open(options.run_dir);
  KSTEP_ASSIGN_OR_RETURN(const Settings settings, ChooseSettings(options.request, std::nullopt));
  KSTEP_RETURN_IF_ERROR(RefuseUnusedSettings(options.request, settings));
  KSTEP_RETURN_IF_ERROR(open_network(settings).status());
  if (!options.run_dir.empty()) return RunFolder::Open(options.run_dir);
  KSTEP_ASSIGN_OR_RETURN(const fs::path path, MakeNewFolder());
  return RunFolder::Open(path);
}

absl::StatusOr<OwnGraphs> ReadGraphs(const RunOptions& options, const Settings& settings) {
  KSTEP_RETURN_IF_ERROR(RefuseUnusedSettings(options.request, settings));
  KSTEP_ASSIGN_OR_RETURN(const ReadOptions reading, options.graphs.empty()
                                                        ? ReadOptions()
                                                        : ParseReadOptions(options.reading));
  KSTEP_ASSIGN_OR_RETURN(OwnGraphs own, ReadOwnGraphs(options.graphs, reading, settings));
  const std::set<std::string>& typed = options.request.typed;
  std::map<std::string, std::string> typed_reading = options.reading;
  std::erase_if(typed_reading, [&](const auto& option) { return !typed.contains(option.first); });
  KSTEP_RETURN_IF_ERROR(RefuseUnusedOptions(typed_reading, own.formats));
  if (own.formats.size() == 1 && settings.holdout > 0 && typed.contains("holdout")) {
    return Invalid("--holdout has no effect with one graph");
  }
  return own;
}

}  // namespace

absl::StatusOr<std::string> RunLearner(RunOptions options, const OpenNetworkFor& open_network,
                                       const StartClusterFor& start_cluster,
                                       const std::stop_token& stop) {
  Request& request = options.request;
  request.has_graphs = !options.graphs.empty();
  KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<RunFolder> folder,
                         OpenFolder(options, open_network));
  const std::string name = folder->path().string();
  KSTEP_ASSIGN_OR_RETURN(std::optional<v1::Checkpoint> checkpoint, folder->Load());
  const bool resumes = checkpoint.has_value();
  if (resumes) KSTEP_RETURN_IF_ERROR(At(name, Recall(*checkpoint, *folder, options)));
  request.has_graphs = !options.graphs.empty();
  KSTEP_ASSIGN_OR_RETURN(const Settings settings, ChooseSettings(request, checkpoint));
  KSTEP_ASSIGN_OR_RETURN(const std::shared_ptr<const Network> network, open_network(settings));
  KSTEP_ASSIGN_OR_RETURN(OwnGraphs own, ReadGraphs(options, settings));
  const SettingsText saved_form = SavedForm(settings, request, own.hash, checkpoint);
  const Limits limits = {.updates = request.updates.value_or(settings.schedule_updates),
                         .target_accuracy = request.target_accuracy,
                         .checkpoint_every = options.checkpoint_every};
  const std::unique_ptr<Task> task = MakeTask(settings, std::move(own.training), network);
  const std::unique_ptr<Validation> validation = MakeValidation(
      settings, settings.Source(std::move(own.validation)), network, options.threads);

  if (resumes) {
    KSTEP_RETURN_IF_ERROR(At(name, CheckResumable(settings, saved_form, limits,
                                                  task->network().layout, *checkpoint, *folder)));
    spdlog::info("resuming {} at update {}", name, checkpoint->update());
  } else {
    KSTEP_ASSIGN_OR_RETURN(checkpoint, FirstCheckpoint(settings, saved_form, request, *task));
  }
  // A fault in the user's module then shows here, and not as workers that keep dying.
  if (!request.network.empty()) {
    KSTEP_RETURN_IF_ERROR(task->ActorProbe().status());
    KSTEP_RETURN_IF_ERROR(task->GradientProbe().status());
  }
  const v1::Job job = MakeJob(settings, own, task->network());
  const BatchShape shape = {settings.units, settings.shard_units, task->NeedsLabels(),
                            task->parameters()};
  KSTEP_ASSIGN_OR_RETURN(const std::unique_ptr<Cluster> cluster,
                         start_cluster(*task, shape, job, own.training_encoded));
  NoteKernels(task->network(), options.on_gpu, &*checkpoint);
  Remember(options, limits, &*checkpoint);
  // Only now does the folder belong to this run.
  if (!resumes) KSTEP_RETURN_IF_ERROR(folder->Save(*checkpoint));
  KSTEP_RETURN_IF_ERROR(WriteFlags(folder->flags(), settings, options));
  if (!own.held_out.empty()) {
    KSTEP_RETURN_IF_ERROR(
        WriteFileAtomically(folder->held_out(), absl::StrJoin(own.held_out, "\n") + "\n"));
  }
  KSTEP_ASSIGN_OR_RETURN(Records records, Records::Open(*folder, *checkpoint));

  Trainer trainer(settings, task->network().layout, limits, *validation, *cluster, *folder,
                  *std::move(checkpoint), std::move(records));
  KSTEP_ASSIGN_OR_RETURN(const Outcome outcome, At(name, trainer.Run(options.progress, stop)));
  const auto& weights = outcome.model.weights().values();
  KSTEP_RETURN_IF_ERROR(folder->SaveModel(
      {settings.policy, saved_form, outcome.model.update(),
       task->network().layout.ToTensors({weights.data(), static_cast<size_t>(weights.size())})}));
  cluster->Finish();
  return Summarize(outcome, limits, options, *validation, folder->model());
}

}  // namespace kstep
