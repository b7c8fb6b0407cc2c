#include "oracle_service/query_service.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "absl/flags/flag.h"
#include "common/base/cores.h"
#include "common/base/status.h"
#include "common/rpc/transport.h"

ABSL_FLAG(int, query_threads, 0,
          "Threads that share a batch of queries. 0 means one for each core");
ABSL_FLAG(int, max_calls, kstep::QueryOptions().max_calls,
          "Calls in hand at once, open streams included. More are refused");
ABSL_FLAG(absl::Duration, query_time_limit, kstep::QueryOptions().time_limit,
          "How long one query or solve may take, or inf. Work for a learner has no limit");
ABSL_FLAG(int64_t, query_memory_mib, 0,
          "The memory that calls may use together; the rest wait. 0 means half of what the machine "
          "or container has");

namespace kstep {
namespace {

// Threads take turns to read a request from a stream, answer at once, and write in order.
class Pipeline {
 public:
  using Stream = grpc::ServerReaderWriter<v1::LabelResponse, grpc::ByteBuffer>;
  using RoundTrip = Call::RoundTrip<v1::LabelRequest, v1::LabelResponse>;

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
      RoundTrip trip(call_);
      const std::optional<uint64_t> turn = Read(trip);
      if (!turn) return;
      Write(*turn, At(absl::StrCat("request ", *turn), trip.Answer()), trip);
    }
  }

  // Requests get their memory in order, so none waits for memory that a later one holds.
  std::optional<uint64_t> Read(RoundTrip& trip) {
    ++readers_;
    const std::lock_guard lock(reading_);
    ended_ =
        ended_ || !trip.Receive(/*paced=*/false, [&](auto* bytes) { return stream_.Read(bytes); });
    if (ended_) return std::nullopt;
    try {
      if (--readers_ == 0 && assistants_.size() + 1 < threads_)
        assistants_.emplace_back([this] { Work(); });
    } catch (const std::system_error&) {
      threads_ = 1;
    }
    return read_++;
  }

  void Write(uint64_t turn, const absl::Status& status, const RoundTrip& trip) {
    std::unique_lock lock(writing_);
    wrote_.wait(lock, [&] { return written_ == turn; });
    if (status_.ok()) {
      status_ = status;
      if (status.ok()) {
        stream_.Write(trip.response());
      } else {
        call_.Abort(status);
      }
    }
    ++written_;
    wrote_.notify_all();
  }

  Call& call_;
  Stream& stream_;
  std::atomic<int> readers_ = 0;

  std::mutex reading_;
  size_t threads_ ABSL_GUARDED_BY(reading_);
  bool ended_ ABSL_GUARDED_BY(reading_) = false;
  uint64_t read_ ABSL_GUARDED_BY(reading_) = 0;

  std::mutex writing_;
  std::condition_variable wrote_;
  uint64_t written_ ABSL_GUARDED_BY(writing_) = 0;
  absl::Status status_ ABSL_GUARDED_BY(writing_);

  std::vector<std::jthread> assistants_ ABSL_GUARDED_BY(reading_);  // Fixed once ended_.
};

template <typename Request, typename Response>
grpc::internal::MethodHandler* UnaryHandler(Calls& calls) {
  return new grpc::internal::StreamedUnaryHandler<grpc::ByteBuffer, Response>(
      [&calls](grpc::ServerContext* context,
               grpc::ServerUnaryStreamer<grpc::ByteBuffer, Response>* stream) {
        Call call(calls, *context);
        if (const absl::Status status = call.Check(); !status.ok()) return ToGrpc(status);
        Call::RoundTrip<Request, Response> trip(call);
        if (!trip.Receive(/*paced=*/true, [&](auto* bytes) { return stream->Read(bytes); })) {
          return ToGrpc(Invalid("no request came"));
        }
        const absl::Status status = trip.Answer();
        if (status.ok()) stream->Write(trip.response());
        return ToGrpc(status);
      });
}

grpc::internal::MethodHandler* StreamHandler(Calls& calls) {
  return new grpc::internal::TemplatedBidiStreamingHandler<Pipeline::Stream, false>(
      [&calls](grpc::ServerContext* context, Pipeline::Stream* stream) {
        Call call(calls, *context);
        const absl::Status status = call.Check();
        return ToGrpc(status.ok() ? Pipeline(call, *stream, calls.threads()).Run() : status);
      });
}

}  // namespace

FlagGroup QueryFlags() {
  return {"Queries", {"query_threads", "query_time_limit", "query_memory_mib", "max_calls"}};
}

absl::StatusOr<QueryOptions> QueryOptionsFromFlags() {
  const double mib = absl::GetFlag(FLAGS_query_memory_mib);
  QueryOptions options = {.max_calls = absl::GetFlag(FLAGS_max_calls),
                          .memory = mib == 0 ? AvailableMemory() / 2 : mib * (1 << 20),
                          .time_limit = absl::GetFlag(FLAGS_query_time_limit)};
  KSTEP_ASSIGN_OR_RETURN(options.threads,
                         ChooseThreads(absl::GetFlag(FLAGS_query_threads), "query_threads"));
  if (options.max_calls < 1) return Invalid("--max_calls must be at least 1");
  if (mib < 0 || mib > 1e9) return Invalid("--query_memory_mib must be from 0 to 1000000000");
  if (options.time_limit <= absl::ZeroDuration()) {
    return Invalid("--query_time_limit must be above 0; inf means no limit");
  }
  return options;
}

// Methods are numbered in the order of their proto files.
OracleService::OracleService(Calls& calls) {
  MarkMethodStreamed(0, UnaryHandler<v1::LabelRequest, v1::LabelResponse>(calls));
  MarkMethodStreamed(1, StreamHandler(calls));
  MarkMethodStreamed(2, UnaryHandler<v1::PackedRequest, v1::PackedResponse>(calls));
}

SolverService::SolverService(Calls& calls) {
  MarkMethodStreamed(0, UnaryHandler<v1::SolveRequest, v1::SolveResponse>(calls));
}

}  // namespace kstep
