// An accuracy report as a table for people, and as JSON.
#pragma once

#include <string>

#include "common/evaluation/accuracy.h"

namespace kstep {

std::string AccuracyTable(const AccuracyReport& report);

// Its keys are those of metrics.jsonl. A kind with no states has null figures.
std::string AccuracyJson(const AccuracyReport& report);

}  // namespace kstep
