#include "oracle_service/query_service.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/flags/flag.h"
#include "common/base/status.h"
#include "common/rpc/link.h"
#include "common/rpc/transport.h"
#include "google/protobuf/arena.h"
#include "grpc/grpc.h"

ABSL_FLAG(int, query_threads, 0,
          "Threads that share a batch of queries. 0 means one for each core");
ABSL_FLAG(int, max_calls, kstep::QueryOptions().max_calls,
          "Calls for labels in hand at once, open streams included. More are refused");
ABSL_FLAG(absl::Duration, query_time_limit, kstep::QueryOptions().time_limit,
          "How long one query may search, or inf. Work for a learner has no limit");

namespace kstep {
namespace {

// A request and its response, in one arena: a batch has thousands of small parts.
template <typename Request, typename Response>
struct Exchange {
  static google::protobuf::ArenaOptions LargeBlocks() {
    google::protobuf::ArenaOptions options;
    options.max_block_size = 1 << 16;
    return options;
  }

  google::protobuf::Arena arena{LargeBlocks()};
  Request* request = google::protobuf::Arena::CreateMessage<Request>(&arena);
  Response* response = google::protobuf::Arena::CreateMessage<Response>(&arena);
};

}  // namespace

FlagGroup QueryFlags() { return {"Queries", {"query_threads", "query_time_limit", "max_calls"}}; }

absl::StatusOr<QueryOptions> QueryOptionsFromFlags() {
  QueryOptions options = {.max_calls = absl::GetFlag(FLAGS_max_calls),
                          .time_limit = absl::GetFlag(FLAGS_query_time_limit)};
  KSTEP_ASSIGN_OR_RETURN(options.threads,
                         At("--query_threads", WorkerThreads(absl::GetFlag(FLAGS_query_threads))));
  if (options.max_calls < 1) return Invalid("--max_calls must be at least 1");
  if (options.time_limit <= absl::ZeroDuration()) {
    return Invalid("--query_time_limit must be above 0; inf means no limit");
  }
  return options;
}

// One call, counted for as long as it lasts.
class QueryService::Call {
 public:
  Call(QueryService& service, grpc::ServerContext& context)
      : service_(service), context_(context), place_(service.Count(service.calls_, 1)) {}
  ~Call() { service_.Count(service_.calls_, -1); }

  absl::Status Check() const {
    KSTEP_RETURN_IF_ERROR(FromGrpc(Admit(context_, service_.options_.token)));
    if (place_ <= service_.options_.max_calls) return absl::OkStatus();
    return absl::ResourceExhaustedError(absl::StrCat(
        "the server has its limit of calls in hand (--max_calls=", service_.options_.max_calls,
        ")"));
  }

  // Answers the request, and hands the outcome to `send`.
  template <typename Exchange, typename Send>
  void Serve(Exchange& exchange, Send send) {
    service_.Count(service_.unsent_, 1);
    const absl::Cleanup sent = [this] { service_.Count(service_.unsent_, -1); };
    send(Answer(exchange));
  }

  // Ends the call even while a thread is blocked reading from it.
  void Abort(const absl::Status& status) {
    grpc_call_cancel_with_status(context_.c_call(), static_cast<grpc_status_code>(status.code()),
                                 std::string(status.message()).c_str(), nullptr);
  }

 private:
  template <typename Exchange>
  absl::Status Answer(Exchange& exchange) {
    service_.Count(service_.searching_, 1);
    const absl::Cleanup answered = [this] { service_.Count(service_.searching_, -1); };
    if (service_.draining_) return absl::UnavailableError("the server is shutting down");
    const absl::Status status =
        service_.answerer_.Answer(*exchange.request, exchange.response, [this] {
          const std::lock_guard lock(asking_);
          return context_.IsCancelled();
        });
    if (absl::IsCancelled(status) && std::chrono::system_clock::now() >= context_.deadline()) {
      return absl::DeadlineExceededError("the caller's deadline passed");
    }
    return status;
  }

  QueryService& service_;
  grpc::ServerContext& context_;
  const int place_;
  std::mutex asking_;  // gRPC lets only a few threads wait on one call.
};

// Threads take turns to read a request from a stream, answer at once, and write in order.
class QueryService::Pipeline {
 public:
  using Stream = grpc::ServerReaderWriter<v1::LabelResponse, v1::LabelRequest>;

  Pipeline(Call& call, Stream& stream, int threads)
      : call_(call), stream_(stream), threads_(threads) {}

  absl::Status Run() {
    Work();
    assistants_.clear();
    return status_;
  }

 private:
  void Work() {
    while (true) {
      Exchange<v1::LabelRequest, v1::LabelResponse> exchange;
      const std::optional<uint64_t> turn = Read(exchange.request);
      if (!turn) return;
      call_.Serve(exchange, [&](const absl::Status& status) {
        Write(*turn, At(absl::StrCat("request ", *turn), status), *exchange.response);
      });
    }
  }

  std::optional<uint64_t> Read(v1::LabelRequest* request) {
    ++readers_;
    const std::lock_guard lock(reading_);
    ended_ = ended_ || !stream_.Read(request);
    if (ended_) return std::nullopt;
    if (--readers_ == 0 && assistants_.size() + 1 < threads_) {
      assistants_.emplace_back([this] { Work(); });
    }
    return read_++;
  }

  void Write(uint64_t turn, const absl::Status& status, const v1::LabelResponse& response) {
    std::unique_lock lock(writing_);
    wrote_.wait(lock, [&] { return written_ == turn; });
    if (status_.ok()) {
      status_ = status;
      if (status.ok()) {
        stream_.Write(response);
      } else {
        call_.Abort(status);
      }
    }
    ++written_;
    wrote_.notify_all();
  }

  Call& call_;
  Stream& stream_;
  const size_t threads_;
  std::atomic<int> readers_ = 0;

  std::mutex reading_;
  bool ended_ ABSL_GUARDED_BY(reading_) = false;
  uint64_t read_ ABSL_GUARDED_BY(reading_) = 0;

  std::mutex writing_;
  std::condition_variable wrote_;
  uint64_t written_ ABSL_GUARDED_BY(writing_) = 0;
  absl::Status status_ ABSL_GUARDED_BY(writing_);

  std::vector<std::jthread> assistants_ ABSL_GUARDED_BY(reading_);  // Fixed once ended_.
};

QueryService::QueryService(const QueryOptions& options)
    : options_(options), answerer_(options.threads, options.time_limit) {}

void QueryService::Drain() {
  // A client that does not read its answer must not keep the server up.
  constexpr absl::Duration kTimeToSend = absl::Seconds(10);
  const auto is_zero = +[](int* count) { return *count == 0; };
  draining_ = true;
  const absl::MutexLock lock(&mutex_);
  mutex_.Await(absl::Condition(is_zero, &searching_));
  mutex_.AwaitWithTimeout(absl::Condition(is_zero, &unsent_), kTimeToSend);
}

int QueryService::Count(int& count, int change) {
  const absl::MutexLock lock(&mutex_);
  return count += change;
}

template <typename Request, typename Response>
grpc::Status QueryService::Unary(grpc::ServerContext& context,
                                 grpc::ServerUnaryStreamer<Request, Response>& stream) {
  Call call(*this, context);
  absl::Status status = call.Check();
  if (!status.ok()) return ToGrpc(status);
  Exchange<Request, Response> exchange;
  if (!stream.Read(exchange.request)) {
    return ToGrpc(Invalid("the request is no ", exchange.request->GetTypeName()));
  }
  call.Serve(exchange, [&](const absl::Status& answered) {
    status = answered;
    if (status.ok()) stream.Write(*exchange.response);
  });
  return ToGrpc(status);
}

grpc::Status QueryService::StreamedLabel(
    grpc::ServerContext* context,
    grpc::ServerUnaryStreamer<v1::LabelRequest, v1::LabelResponse>* stream) {
  return Unary(*context, *stream);
}

grpc::Status QueryService::StreamedLabelPacked(
    grpc::ServerContext* context,
    grpc::ServerUnaryStreamer<v1::PackedRequest, v1::PackedResponse>* stream) {
  return Unary(*context, *stream);
}

grpc::Status QueryService::LabelStream(grpc::ServerContext* context, Pipeline::Stream* stream) {
  Call call(*this, *context);
  if (const absl::Status status = call.Check(); !status.ok()) return ToGrpc(status);
  return ToGrpc(Pipeline(call, *stream, answerer_.threads()).Run());
}

}  // namespace kstep
