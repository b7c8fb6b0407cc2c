#include "cli/models.h"

#include <filesystem>
#include <map>
#include <set>

#include "absl/strings/str_split.h"
#include "cli/flags.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/module/host.h"

ABSL_FLAG(std::string, network, "",
          "The PyTorch module that --model holds the weights of, as FILE.py:Class");

namespace kstep {
namespace {

bool Exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// A path may itself hold a comma.
std::vector<std::string> Listed(const std::string& flag) {
  std::vector<std::string> items;
  for (const std::string& value : FlagValues(flag)) {
    const bool whole = Exists(value) || Exists(value.substr(0, value.rfind(':')));
    for (const auto item : absl::StrSplit(value, whole ? '\0' : ',')) items.emplace_back(item);
  }
  return items;
}

absl::StatusOr<std::map<std::string, std::shared_ptr<const Network>>> OpenModules() {
  std::map<std::string, std::shared_ptr<const Network>> modules;
  KSTEP_ASSIGN_OR_RETURN(const int threads, ChooseThreads(absl::GetFlag(FLAGS_threads)));
  for (const std::string& module : Listed("network")) {
    if (module.empty()) return Invalid("--network is empty");
    KSTEP_ASSIGN_OR_RETURN(const auto host, ModuleHost::StartIfNamed(module, Device::kCpu));
    KSTEP_ASSIGN_OR_RETURN(const auto network, host->Open(threads, 1));
    if (!modules.emplace(network->info().name, network).second) {
      return Invalid("--network names two classes called ", network->info().name);
    }
  }
  return modules;
}

}  // namespace

absl::StatusOr<std::vector<NamedModel>> LookaheadModelsFromFlags() {
  if (!FlagWasGiven("model")) {
    KSTEP_RETURN_IF_ERROR(RefuseUnused({"network"}, "without --model"));
    return std::vector{NamedModel{"", std::nullopt, *Predictor::Create()}};
  }
  const std::vector<std::string> listed = Listed("model");
  KSTEP_ASSIGN_OR_RETURN(auto modules, OpenModules());
  std::vector<NamedModel> models;
  std::set<std::string> names;
  for (const std::string& item : listed) {
    const size_t equals = Exists(item) ? item.npos : item.find('=');
    const std::string name = item.substr(0, equals);
    if (!names.insert(name).second) return Invalid("--model names ", name, " twice");
    KSTEP_ASSIGN_OR_RETURN(Model model, ReadModelFlag("model", item.substr(equals + 1)));
    const auto module =
        listed.size() == 1 && modules.size() == 1 ? modules.begin() : modules.find(model.Module());
    KSTEP_ASSIGN_OR_RETURN(
        Predictor predictor,
        At("--model=" + item,
           Predictor::Create(&model, module == modules.end() ? nullptr : module->second)));
    models.push_back({name, std::move(model), std::move(predictor)});
  }
  return models;
}

}  // namespace kstep
