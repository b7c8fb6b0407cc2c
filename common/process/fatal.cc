#include "common/process/fatal.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>
#include <system_error>

namespace kstep {
namespace {

constexpr char kNoMemory[] = ": out of memory\n";
constexpr char kNoThreads[] = ": cannot start a thread: the system is out of threads or memory\n";

std::terminate_handler usual_terminate = nullptr;

// Allocates nothing, and is safe in a signal handler. Only the first thread to come here speaks.
[[noreturn]] void Exit(const char* why) {
  static std::atomic_flag exiting;
  while (exiting.test_and_set()) pause();
  for (const char* text : {static_cast<const char*>(program_invocation_short_name), why}) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text, std::strlen(text));
  }
  std::_Exit(EXIT_FAILURE);
}

void OnTerminate() {
  try {
    if (const std::exception_ptr error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::bad_alloc&) {
    Exit(kNoMemory);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) Exit(kNoThreads);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the usual handler names it.
  }
  usual_terminate();
}

// gRPC aborts when malloc or pthread_create fails. The first leaves its errno, and trying the
// second again tells it from a true fault. The alarm ends a try that meets a lock held by the
// abort's cause.
void OnAbort(int) {
  if (errno == ENOMEM) Exit(kNoMemory);
  alarm(1);
  pthread_t thread;
  if (pthread_create(
          &thread, nullptr, [](void*) -> void* { return nullptr; }, nullptr) != 0)
    Exit(kNoThreads);
}

}  // namespace

void ReportExhaustion() {
  if (usual_terminate != nullptr) return;
  usual_terminate = std::set_terminate(OnTerminate);
  struct sigaction action = {};
  action.sa_handler = OnAbort;
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGABRT, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace kstep
