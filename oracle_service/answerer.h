// Turns requests for labels into responses. It knows nothing of gRPC.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "common/search/crew.h"
#include "kstep/v1/oracle.pb.h"

namespace kstep {

inline constexpr size_t kMaxRequestQueries = 1'000'000;
// Over all of a request's queries. It keeps a response with move values within a message.
inline constexpr size_t kMaxRequestVertices = 80'000'000;

// Safe on any number of threads at once.
class Answerer {
 public:
  // `time_limit` is for each query.
  Answerer(int threads, absl::Duration time_limit) : crew_(threads), time_limit_(time_limit) {}

  int threads() const { return crew_.threads(); }

  // After an error the response holds nothing of use. `stop` is asked on the calling thread.
  absl::Status Answer(const v1::LabelRequest& request, v1::LabelResponse* response,
                      const StopCheck& stop = {});
  absl::Status Answer(const v1::PackedRequest& request, v1::PackedResponse* response,
                      const StopCheck& stop = {});

 private:
  template <typename Batch>
  absl::Status AnswerAll(const Batch& batch, uint64_t first_index, const StopCheck& stop);

  absl::Status SearchInTime(const Query& query, Searcher& searcher, Label* label,
                            const StopCheck& stop) const;

  Crew crew_;
  const absl::Duration time_limit_;
};

}  // namespace kstep
