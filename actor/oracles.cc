#include "actor/oracles.h"

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

// A channel to an oracle that has left would otherwise redial it for ever.
constexpr std::chrono::minutes kRouteLife(1);
constexpr std::chrono::seconds kWarningPeriod(10);

}  // namespace

Oracles::Oracles(Security security, std::function<void(const v1::Failure&)> on_failure)
    : security_(std::move(security)),
      on_failure_(std::move(on_failure)),
      thread_(&Oracles::TakeAnswers, this) {}

Oracles::~Oracles() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    for (Call& call : calls_) call.context.TryCancel();
  }
  answers_.Shutdown();
  thread_.join();
}

void Oracles::Screen(const Address& oracle, const v1::ScreenRequest& request) {
  Call& call = Begin(oracle);
  call.ticket = request.ticket();
  Sign(call.context, security_.token);
  call.stub->AsyncScreen(&call.context, request, &answers_)
      ->Finish(&call.response, &call.status, &call);
}

Oracles::Call& Oracles::Begin(const Address& oracle) {
  const std::lock_guard lock(mutex_);
  Call& call = calls_.emplace_back();
  call.oracle = oracle.ToString();
  Route& route = routes_[call.oracle];
  if (route.stub == nullptr) route.stub = v1::Screening::NewStub(Dial(oracle, security_));
  call.stub = route.stub;
  const Clock::time_point now = route.used = Clock::now();
  std::erase_if(routes_, [&](const auto& other) { return now - other.second.used > kRouteLife; });
  return call;
}

void Oracles::TakeAnswers() {
  void* tag = nullptr;
  for (bool ok = false; answers_.Next(&tag, &ok);) {
    const Call& call = *static_cast<Call*>(tag);
    std::unique_lock lock(mutex_);
    // A new channel looks the name up again, with no backoff.
    if (!call.status.ok()) routes_.erase(call.oracle);
    if (!closing_ && (!call.status.ok() || !call.response.error().empty())) {
      lock.unlock();
      Report(call);
      lock.lock();
    }
    calls_.remove_if([&](const Call& other) { return &other == tag; });
  }
}

void Oracles::Report(const Call& call) {
  v1::Failure failure;
  *failure.mutable_ticket() = call.ticket;
  // A message that is too large would be so at every oracle.
  failure.set_in_computation(call.status.ok() ||
                             call.status.error_code() == grpc::RESOURCE_EXHAUSTED);
  failure.set_error(absl::StrCat("the oracle at ", call.oracle, ": ", call.response.error(),
                                 call.status.error_message()));
  if (Clock::now() >= next_warning_) {
    spdlog::warn("no labels from {}", failure.error());
    next_warning_ = Clock::now() + kWarningPeriod;
  }
  on_failure_(failure);
}

}  // namespace kstep
