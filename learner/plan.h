// Works out a run's settings from the user's choices and from what its folder already holds.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "common/policy/model.h"
#include "common/settings/settings.h"
#include "kstep/v1/checkpoint.pb.h"

namespace kstep {

struct Request {
  SettingsText chosen;          // The settings that the user gave.
  std::set<std::string> typed;  // The options that must have an effect, unlike a flag file's.
  std::string network;          // The class of the user's module, if there is one.
  bool has_graphs = false;
  std::optional<int64_t> updates;
  std::optional<double> target_accuracy;
  std::optional<Model> init_model;
};

// A setting that the user did not give comes from the checkpoint; else from the limits, from the
// model to fine-tune, or from its default.
absl::StatusOr<Settings> ChooseSettings(const Request& request,
                                        const std::optional<v1::Checkpoint>& checkpoint);

// Refuses a typed setting that can have no effect beside the others.
absl::Status RefuseUnusedSettings(const Request& request, const Settings& settings);

// The settings as models and checkpoints hold them: files stand as the hashes of their contents.
SettingsText SavedForm(const Settings& settings, const Request& request,
                       const std::string& graphs_hash,
                       const std::optional<v1::Checkpoint>& checkpoint);

// An error that names each setting that differs from the checkpoint's.
absl::Status CheckSameRun(const SettingsText& saved_form, const v1::Checkpoint& checkpoint);

}  // namespace kstep
