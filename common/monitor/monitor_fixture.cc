// Runs this folder's code for tests/test_monitor.py, which checks it with the real clients.
#include <iostream>

#include "common/base/status.h"
#include "common/monitor/event_file.h"
#include "common/monitor/metrics.h"

namespace kstep {
namespace {

// Writes steps FIRST to LAST into FOLDER after its first LENGTH bytes, and prints the new length.
absl::Status WriteEvents(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(EventFile file, EventFile::Open(arguments[0], std::stoul(arguments[1])));
  for (int step = std::stoi(arguments[2]); step <= std::stoi(arguments[3]); ++step) {
    KSTEP_RETURN_IF_ERROR(file.Append(step, {{"loss/il", step / 4.0}, {"cosine", -step}}));
  }
  std::cout << file.length() << "\n";
  return absl::OkStatus();
}

// Prints the port, and serves until standard input closes.
absl::Status Serve() {
  KSTEP_ASSIGN_OR_RETURN(
      const auto server, ServeMetricsFromFlags([] {
        return std::vector<Metric>{{"units_total", "Units", 7}, {"accuracy", "Accuracy", 0.5}};
      }));
  std::cout << (server ? server->port() : 0) << std::endl;
  std::cin.get();
  return absl::OkStatus();
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) {
  return kstep::RunProgram(argc, argv, {.groups = {kstep::MetricsFlags()}}, [](const auto& words) {
    return words.size() == 4 ? kstep::WriteEvents(words) : kstep::Serve();
  });
}
