#include "oracle_service/screening.h"

#include "absl/cleanup/cleanup.h"
#include "common/base/status.h"
#include "common/work/task.h"

namespace kstep {

absl::Status ScreeningService::WorkForLearner(const Address& address, const std::stop_token& stop) {
  v1::WorkerMessage ready;
  ready.mutable_ready()->set_probe(ScreenProbe());
  ready.mutable_ready()->set_threads(threads_);
  ready.mutable_ready()->set_address(address.ToString());
  return StayJoined(options_, v1::Hello::ORACLE, stats_, stop, [&](Link& link) {
    SetLink(&link);
    link.Write(ready);
    for (v1::LearnerMessage message; link.Read(message);) {
    }
    SetLink(nullptr);
    return absl::OkStatus();
  });
}

grpc::Status ScreeningService::StreamedScreen(
    grpc::ServerContext* context,
    grpc::ServerUnaryStreamer<v1::ScreenRequest, v1::ScreenResponse>* call) {
  if (grpc::Status status = Admit(*context, options_.security.token); !status.ok()) return status;
  v1::ScreenRequest request;
  if (!call->Read(&request)) return {grpc::INVALID_ARGUMENT, "the request could not be read"};
  const absl::StatusOr<v1::WorkerMessage> labels = Label(request);
  v1::ScreenResponse response;
  if (!labels.ok()) {
    ++stats_.failures;
    response.set_error(labels.status().ToString());
  } else if (!Forward(*labels)) {
    ++stats_.failures;
    return {grpc::UNAVAILABLE, "it has not joined this learner"};
  }
  call->WriteLast(response, {});
  return grpc::Status::OK;
}

absl::StatusOr<v1::WorkerMessage> ScreeningService::Label(const v1::ScreenRequest& request) {
  turns_.Push({});
  const absl::Cleanup release = [&] { turns_.Pop(); };
  const WorkerStats::Timer timer(stats_);
  v1::WorkerMessage message;
  v1::LabelsDelivery& delivery = *message.mutable_labels();
  KSTEP_ASSIGN_OR_RETURN(*delivery.mutable_labelled(), kstep::Screen(request.candidates()));
  delivery.set_seconds(timer.CountUnit());
  *delivery.mutable_ticket() = request.ticket();
  KSTEP_RETURN_IF_ERROR(CheckSize(message));
  return message;
}

bool ScreeningService::Forward(const v1::WorkerMessage& message) {
  const std::shared_lock lock(mutex_);
  return link_ != nullptr && link_->welcome().start() == message.labels().ticket().start() &&
         link_->Write(message);
}

void ScreeningService::SetLink(Link* link) {
  const std::lock_guard lock(mutex_);
  link_ = link;
}

}  // namespace kstep
