// Passing errors up, and stopping on a broken invariant.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define KSTEP_RETURN_IF_ERROR(expression)                                                  \
  do {                                                                                     \
    if (absl::Status kstep_status = (expression); !kstep_status.ok()) return kstep_status; \
  } while (false)

#define KSTEP_JOIN_INNER(a, b) a##b
#define KSTEP_JOIN(a, b) KSTEP_JOIN_INNER(a, b)
#define KSTEP_ASSIGN_OR_RETURN_INNER(result, target, expression) \
  auto result = (expression);                                    \
  if (!result.ok()) return result.status();                      \
  target = *std::move(result)
#define KSTEP_ASSIGN_OR_RETURN(target, expression) \
  KSTEP_ASSIGN_OR_RETURN_INNER(KSTEP_JOIN(kstep_result_, __LINE__), target, expression)

// For invariants only: bad input returns a status.
#define KSTEP_CHECK(condition)                                                               \
  do {                                                                                       \
    if (!(condition)) {                                                                      \
      std::fprintf(stderr, "%s:%d: broken invariant: %s\n", __FILE__, __LINE__, #condition); \
      std::abort();                                                                          \
    }                                                                                        \
  } while (false)

namespace kstep {

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

inline absl::Status Stopped() { return absl::CancelledError("stopped"); }
inline absl::Status OutOfMemory() { return absl::ResourceExhaustedError("out of memory"); }

// `status` with `where` (a file, a line, a flag) before its message. OK stays OK.
inline absl::Status At(absl::string_view where, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(where, ": ", status.message())};
}

// Makes an error that starts with a field's name start with "parent.field".
inline absl::Status InField(absl::string_view parent, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(parent, ".", status.message())};
}

template <typename T>
absl::StatusOr<T> At(absl::string_view where, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return At(where, result.status());
}

}  // namespace kstep
