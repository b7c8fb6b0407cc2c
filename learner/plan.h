// Works out a run's settings from the user's choices and from what its folder already holds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/policy/model.h"
#include "common/settings/settings.h"
#include "kstep/v1/checkpoint.pb.h"

namespace kstep {

struct Request {
  SettingsText chosen;  // The settings that the user gave.
  std::optional<int64_t> updates;
  std::optional<double> target_accuracy;
  std::optional<Model> init_model;
};

// A setting that the user did not give comes from the checkpoint; else from the limits, from the
// model to fine-tune, or from its default.
absl::StatusOr<Settings> ChooseSettings(const Request& request,
                                        const std::optional<v1::Checkpoint>& checkpoint);

// Refuses a setting on the command line that can have no effect beside the others.
absl::Status RefuseUnusedSettings(const Settings& settings, bool has_graphs);

// The settings as models and checkpoints hold them: files stand as the hashes of their contents.
SettingsText SavedForm(const Settings& settings, const Request& request,
                       const std::string& graphs_hash,
                       const std::optional<v1::Checkpoint>& checkpoint);

// An error that names each setting that differs from the checkpoint's.
absl::Status CheckSameRun(const SettingsText& saved_form, const v1::Checkpoint& checkpoint);

}  // namespace kstep
