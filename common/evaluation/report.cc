#include "common/evaluation/report.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "absl/strings/str_format.h"
#include "nlohmann/json.hpp"

namespace kstep {
namespace {

struct Row {
  const char* key;
  const char* title;
  Comparison AccuracyReport::*figures;
};

constexpr Row kRows[] = {{"random", "random states", &AccuracyReport::random},
                         {"local", "local optima", &AccuracyReport::local},
                         {"improvable", "  that k flips improve", &AccuracyReport::improvable},
                         {"greedy_wrong", "where greedy is wrong", &AccuracyReport::greedy_wrong}};

std::string Cell(const Tally& tally) {
  if (tally.states == 0) return "     -";
  const auto [low, high] = tally.Interval();
  return absl::StrFormat("%6.2f (%.2f to %.2f)", 100 * tally.share(), 100 * low, 100 * high);
}

nlohmann::ordered_json JsonOf(const AccuracyReport& report) {
  nlohmann::ordered_json json;
  const auto add = [&](const std::string& key, const Tally& tally) {
    json[key] = nullptr;
    json[key + "_interval"] = nullptr;
    if (tally.states == 0) return;
    json[key] = tally.share();
    json[key + "_interval"] = {tally.Interval().low, tally.Interval().high};
  };
  for (const Row& row : kRows) {
    const auto& [policy, greedy, wins, losses] = report.*row.figures;
    json[absl::StrCat("states_", row.key)] = policy.states;
    add(absl::StrCat("accuracy_", row.key), policy);
    add(absl::StrCat("greedy_", row.key), greedy);
  }
  return json;
}

}  // namespace

Range<double> Tally::Interval(double z) const {
  if (states == 0) return {0, 1};
  const double centre = correct + z * z / 2;
  const double spread = z * std::sqrt(correct * (1 - share()) + z * z / 4);
  const double total = states + z * z;
  return {std::max(0.0, (centre - spread) / total), std::min(1.0, (centre + spread) / total)};
}

Range<double> Comparison::LeadInterval() const {
  // Half a state is added to each of the four outcomes.
  const double total = policy.states + 2, lead = wins - losses;
  const double spread = 1.96 * std::sqrt(wins + losses + 1 - lead * lead / total);
  return {std::max(-1.0, (lead - spread) / total), std::min(1.0, (lead + spread) / total)};
}

Comparison& Comparison::operator+=(const Comparison& other) {
  wins += other.wins;
  losses += other.losses;
  for (const auto tally : {&Comparison::policy, &Comparison::greedy}) {
    (this->*tally).correct += (other.*tally).correct;
    (this->*tally).states += (other.*tally).states;
  }
  return *this;
}

AccuracyReport& AccuracyReport::operator+=(const AccuracyReport& other) {
  for (const Row& row : kRows) this->*row.figures += other.*row.figures;
  return *this;
}

std::string AccuracyTable(const AccuracyReport& report) {
  constexpr char kLine[] = "%-23s %8s  %-26s %s\n";
  std::string table =
      absl::StrFormat(kLine, "accuracy, % (95% range)", "states", "policy", "greedy");
  for (const Row& row : kRows) {
    const auto& [policy, greedy, wins, losses] = report.*row.figures;
    absl::StrAppendFormat(&table, kLine, row.title, absl::StrCat(policy.states), Cell(policy),
                          Cell(greedy));
  }
  return table;
}

std::string AccuracyJson(const AccuracyReport& report) { return JsonOf(report).dump() + "\n"; }

std::string ComparisonTable(const NamedReports& reports) {
  int width = 24;
  for (const auto& [name, report] : reports) width = std::max<int>(width, name.size() + 2);
  std::string table;
  for (const Row& row : std::span(kRows).first(2)) {
    const Comparison& first = reports[0].second.*row.figures;
    absl::StrAppendFormat(&table, "%s%-*s  %-26s lead over %s, paired\n", table.empty() ? "" : "\n",
                          width, absl::StrCat(first.policy.states, " ", row.title),
                          "accuracy, % (95% range)", reports[0].first);
    for (const auto& [name, report] : reports) {
      const Comparison& own = report.*row.figures;
      const auto [low, high] = own.LeadInterval();
      const std::string lead =
          &own == &first || own.policy.states == 0
              ? ""
              : absl::StrFormat("%+6.2f (%+.2f to %+.2f)", 100 * own.Lead(), 100 * low, 100 * high);
      absl::StrAppendFormat(&table, "  %-*s%-26s %s\n", width, name, Cell(own.policy), lead);
    }
    absl::StrAppendFormat(&table, "  %-*s%s\n", width, "greedy", Cell(first.greedy));
  }
  return table;
}

std::string ComparisonJson(const NamedReports& reports) {
  nlohmann::ordered_json all;
  for (const auto& [name, report] : reports) {
    nlohmann::ordered_json& json = all[name] = JsonOf(report);
    for (const Row& row : kRows) {
      const Comparison& own = report.*row.figures;
      const auto [low, high] = own.LeadInterval();
      const std::string key = absl::StrCat("lead_", row.key);
      json[key] = json[key + "_interval"] = nullptr;
      if (own.policy.states == 0) continue;
      json[key] = own.Lead();
      json[key + "_interval"] = {low, high};
    }
  }
  return all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace kstep
