// Tunes tabu search by the cross-entropy method, on the problems and run lengths that the walk
// policy is trained on. It prints the rows of kTunings in common/walk/tabu.cc.
//
// Usage: tune_tabu $(grep -v '^#' models/walk.flags)
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/cores.h"
#include "common/base/thread_pool.h"
#include "common/walk/tabu.h"
#include "common/work/evolution.h"
#include "common/work/walk_task.h"

namespace kstep {
namespace {

constexpr size_t kCandidates = 32, kElite = 8;
constexpr size_t kProblems = 32;  // New ones in each generation.
constexpr uint64_t kGenerations = 8;

// The logarithms of a tuning's fields.
using Point = std::array<float, sizeof(TabuTuning) / sizeof(float)>;

TabuTuning TuningAt(Point point) {
  for (float& x : point) x = std::exp(x);
  return std::bit_cast<TabuTuning>(point);
}

// For each candidate, how many others it beats on one problem of that kind.
std::vector<double> Wins(const Settings& settings, TabuKind kind, std::span<const Point> candidates,
                         Random random) {
  for (;;) {
    const SettledWalk start(settings.Source().Draw(random)->graph(), random);
    if (KindOf(start.walk) != kind) continue;
    const double spans = DrawLength(settings.flips, 1, random);
    std::vector<double> scores, wins;
    for (const Point& point : candidates) {
      const auto steering = [tuning = TuningAt(point)](const Walk& walk, auto&&...) {
        return TabuRuleWith(tuning, walk);
      };
      scores.push_back(start.Score(steering, spans));
    }
    for (const double own : scores)
      wins.push_back(static_cast<double>(
          std::ranges::count_if(scores, [&](double other) { return own > other; })));
    return wins;
  }
}

Point Tune(const Settings& settings, TabuKind kind, ThreadPool& pool) {
  auto mean =
      std::bit_cast<Point>(TabuTuning{12, 3, 0.4f, 0.5f, 0.1f, 0.03f, 0.1f, 0.5f, 0.5f, 0.05f});
  for (float& x : mean) x = std::log(x);
  Point deviation;
  deviation.fill(1);
  Random random({static_cast<uint64_t>(kind)});
  for (uint64_t generation = 0; generation < kGenerations; ++generation) {
    std::vector<Point> candidates(kCandidates, mean);
    for (Point& point : candidates) {
      for (size_t i = 0; i < point.size(); ++i)
        point[i] += deviation[i] * static_cast<float>(random.Gaussian());
    }
    std::vector<std::vector<double>> wins(kProblems);
    const auto play = [&](size_t problem, const StopCheck&) {
      wins[problem] = Wins(settings, kind, candidates, Random({generation, problem}));
      return absl::OkStatus();
    };
    pool.ForEach(kProblems, play).IgnoreError();
    std::vector<std::pair<double, Point>> ranked;
    for (size_t c = 0; c < kCandidates; ++c) {
      const auto add = [&](double sum, const auto& row) { return sum + row[c]; };
      ranked.emplace_back(std::accumulate(wins.begin(), wins.end(), 0.0, add), candidates[c]);
    }
    std::ranges::sort(ranked, std::greater());
    for (size_t i = 0; i < mean.size(); ++i) {
      float sum = 0, squares = 0;
      for (const auto& [score, point] : std::span(ranked).first(kElite)) {
        sum += point[i];
        squares += (point[i] - mean[i]) * (point[i] - mean[i]);
      }
      mean[i] = sum / kElite;
      deviation[i] = (deviation[i] + std::sqrt(squares / kElite)) / 2;
    }
  }
  return mean;
}

void TuneAll(std::span<char*> flags) {
  SettingsText text = {{"policy", "walk"}};
  for (const char* flag : flags)
    text.insert(
        std::pair<std::string, std::string>(absl::StrSplit(absl::StripPrefix(flag, "--"), '=')));
  const Settings settings = FromText(text).value();
  ThreadPool pool(AvailableCores());
  for (int kind = 0; const char* name : Names(TabuKind())) {
    absl::PrintF("{");
    for (const float x : Tune(settings, static_cast<TabuKind>(kind++), pool))
      absl::PrintF("%#.3gf, ", std::exp(x));
    absl::PrintF("},  // %s\n", name);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) { kstep::TuneAll(std::span(argv, argc).subspan(1)); }
