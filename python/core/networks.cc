#include "python/core/networks.h"

#include "common/module/module_network.h"

namespace kstep::python {
namespace {

nb::bytes BytesOf(absl::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

class CallbackChannel final : public ModuleChannel {
 public:
  explicit CallbackChannel(std::shared_ptr<nb::object> answer) : answer_(std::move(answer)) {}

  absl::StatusOr<std::string> Ask(const ModuleRequest& request) override {
    const nb::gil_scoped_acquire gil;
    try {
      const nb::object fetch = nb::cpp_function(
          [&](const std::string& name) { return BytesOf(request.batch.Field(name)); });
      const nb::object answer =
          (*answer_)(static_cast<int>(request.call), request.seed,
                     nb::make_tuple(request.batch.size(), request.batch.width()),
                     nb::bytes(request.numbers.data(), request.numbers.size_bytes()), fetch);
      // Text stands for an exception, which kstep._errors raises again at the other end.
      if (nb::isinstance<nb::str>(answer)) return absl::UnknownError(nb::cast<std::string>(answer));
      const auto bytes = nb::cast<nb::bytes>(answer);
      return std::string(bytes.c_str(), bytes.size());
    } catch (const std::exception& error) {
      return absl::InternalError(error.what());
    }
  }

 private:
  const std::shared_ptr<nb::object> answer_;
};

}  // namespace

std::shared_ptr<const Network> NetworkOf(nb::object answer, bool on_gpu) {
  if (answer.is_none()) return nullptr;
  const std::shared_ptr<nb::object> shared(new nb::object(std::move(answer)), [](nb::object* held) {
    const nb::gil_scoped_acquire gil;
    delete held;
  });
  const auto connect = [shared] { return std::make_unique<CallbackChannel>(shared); };
  return OrRaise(Call().Run([&](const StopCheck&) {
    return MakeModuleNetwork({connect, 1, on_gpu});
  }));
}

}  // namespace kstep::python
