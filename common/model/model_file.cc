#include "common/model/model_file.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "common/base/file.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/base/suggest.h"
#include "common/model/built_in.h"
#include "common/model/checkpoint_file.h"
#include "common/policy/sweep_model.h"
#include "kstep/v1/model.pb.h"

namespace kstep {
namespace {

constexpr FileKind kModelFile = {"kstep model", 2};
constexpr size_t kMaxModelBytes = size_t{1} << 30;

uint32_t Checksum(const std::string& bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

absl::StatusOr<Tensor> FromProto(const v1::Tensor& proto) {
  double size = 1;
  for (const int dimension : proto.shape()) size *= std::max(dimension, 0);
  if (size != proto.values_size()) return Invalid("a tensor's values do not fill its shape");
  if (!std::ranges::all_of(proto.values(), [](float value) { return std::isfinite(value); })) {
    return Invalid("a weight is not finite");
  }
  return Tensor{proto.name(),
                {proto.shape().begin(), proto.shape().end()},
                {proto.values().begin(), proto.values().end()}};
}

absl::StatusOr<Model> NewestModelIn(const std::filesystem::path& folder) {
  std::optional<Model> newest;
  absl::Status error;
  for (const char* name : {kModelName, kCheckpointName, kPreviousCheckpointName}) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(folder / name, ignored)) continue;
    absl::StatusOr<Model> model = ReadModel(folder / name);
    error.Update(model.status());
    if (!model.ok()) continue;
    if (!newest || model->updates > newest->updates) newest = *std::move(model);
    if (name == kCheckpointName) break;
  }
  if (newest) return *std::move(newest);
  return error.ok() ? Invalid(folder.string(), ": the folder holds no model and no checkpoint")
                    : error;
}

}  // namespace

std::string Seal(FileKind kind, std::string payload) {
  v1::SealedFile file;
  file.set_kind(kind.name);
  file.set_format_version(kind.format_version);
  file.set_checksum(Checksum(payload));
  file.set_payload(std::move(payload));
  return file.SerializeAsString();
}

absl::StatusOr<std::string> Unseal(FileKind kind, absl::string_view bytes) {
  v1::SealedFile file;
  if (!file.ParseFromArray(bytes.data(), bytes.size()) || file.kind() != kind.name ||
      file.format_version() == 0) {
    return absl::DataLossError(absl::StrCat("damaged, or not a ", kind.name));
  }
  if (file.checksum() != Checksum(file.payload())) {
    return absl::DataLossError("damaged: its checksum is wrong");
  }
  if (file.format_version() > kind.format_version) {
    return absl::FailedPreconditionError(
        absl::StrCat("its format version is ", file.format_version(),
                     ", and this kstep reads up to ", kind.format_version, "; upgrade kstep"));
  }
  return std::move(*file.mutable_payload());
}

std::string EncodeModel(const Model& model) {
  v1::Model proto;
  proto.set_policy(absl::UnparseFlag(model.policy));
  proto.set_updates(model.updates);
  for (const auto& [name, value] : model.settings) {
    v1::Setting& setting = *proto.add_settings();
    setting.set_name(name);
    setting.set_value(value);
  }
  for (const Tensor& tensor : model.tensors) {
    v1::Tensor& saved = *proto.add_tensors();
    saved.set_name(tensor.name);
    saved.mutable_shape()->Add(tensor.shape.begin(), tensor.shape.end());
    saved.mutable_values()->Add(tensor.values.begin(), tensor.values.end());
  }
  return Seal(kModelFile, proto.SerializeAsString());
}

absl::StatusOr<Model> DecodeModel(absl::string_view bytes) {
  KSTEP_ASSIGN_OR_RETURN(const std::string payload, Unseal(kModelFile, bytes));
  v1::Model proto;
  Model model;
  if (std::string error;
      !proto.ParseFromString(payload) || !absl::ParseFlag(proto.policy(), &model.policy, &error)) {
    return Invalid("it holds no policy that this kstep knows");
  }
  model.updates = proto.updates();
  for (const v1::Setting& setting : proto.settings()) {
    model.settings[setting.name()] = setting.value();
  }
  for (const v1::Tensor& tensor : proto.tensors()) {
    KSTEP_ASSIGN_OR_RETURN(model.tensors.emplace_back(), FromProto(tensor));
  }
  if (model.policy == PolicyKind::kSweep) {
    const std::vector<float> old = model.Weights(), wide = WidenSweepParameters(old);
    if (wide.size() != old.size()) model.tensors = SweepLayout().ToTensors(wide);
  }
  return model;
}

absl::StatusOr<Model> ReadModel(const std::filesystem::path& path, bool* from_run) {
  std::error_code ignored;
  const bool is_run = std::filesystem::is_directory(path, ignored);
  if (from_run != nullptr) *from_run = is_run;
  if (is_run) return NewestModelIn(path);
  if (!std::filesystem::exists(path, ignored)) {
    if (std::ranges::count(kBuiltInModels, path.string()) > 0) return BuiltInModel(path.string());
    if (const auto name = Suggest(path.string(), {kBuiltInModels.begin(), kBuiltInModels.end()})) {
      return absl::NotFoundError(absl::StrCat(
          path.string(), ": No such file or directory; did you mean the shipped ", *name, "?"));
    }
  }
  KSTEP_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxModelBytes));
  if (!absl::StrContains(bytes.substr(0, 32), kCheckpointFile.name)) {
    return At(path.string(), DecodeModel(bytes));
  }
  if (from_run != nullptr) *from_run = true;
  KSTEP_ASSIGN_OR_RETURN(const auto checkpoint, At(path.string(), DecodeCheckpoint(bytes)));
  return At(path.string(), ModelOf(checkpoint));
}

}  // namespace kstep
