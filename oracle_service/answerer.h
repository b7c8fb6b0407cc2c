// Turns requests into responses, and says what that costs. It knows nothing of gRPC.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "common/base/thread_pool.h"
#include "kstep/v1/oracle.pb.h"
#include "kstep/v1/solver.pb.h"

namespace kstep {

inline constexpr size_t kMaxRequestQueries = 1'000'000;
// Over all of a request's queries. It keeps a response with move values within a message.
inline constexpr size_t kMaxRequestVertices = 80'000'000;

// The memory that answering a request takes, in bytes, besides the request's own.
struct Cost {
  double Bytes(int used_threads) const { return shared + used_threads * per_thread; }

  double shared = 0;
  double per_thread = 0;
  int threads = 1;  // As many as it has use for.
};

// Safe on any number of threads at once.
class Answerer {
 public:
  // `time_limit` is for each query, and for each solve.
  Answerer(int threads, absl::Duration time_limit) : pool_(threads), time_limit_(time_limit) {}

  int threads() const { return pool_.threads(); }

  // An error if the request is past a limit.
  absl::StatusOr<Cost> CostOf(const v1::LabelRequest& request) const;
  absl::StatusOr<Cost> CostOf(const v1::PackedRequest& request) const;
  absl::StatusOr<Cost> CostOf(const v1::SolveRequest& request) const;

  // For a request that CostOf has passed. After an error the response holds nothing of use. `stop`
  // is asked on the calling thread.
  absl::Status Answer(const v1::LabelRequest& request, v1::LabelResponse* response,
                      int most_threads = kMaxThreads, const StopCheck& stop = {});
  absl::Status Answer(const v1::PackedRequest& request, v1::PackedResponse* response,
                      int most_threads = kMaxThreads, const StopCheck& stop = {});
  absl::Status Answer(const v1::SolveRequest& request, v1::SolveResponse* response,
                      int most_threads = kMaxThreads, const StopCheck& stop = {});

 private:
  absl::Status NameTimeLimit(const absl::Status& status) const;

  ThreadPool pool_;
  const absl::Duration time_limit_;
};

// Refuses more queries, or more vertices in all, than a request may have.
absl::Status CheckRequestSize(size_t queries, size_t vertices);

}  // namespace kstep
