// Weights as tables and NetworkX write them.
#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace kstep {

// Whether `cell` is a number, with any marks for decimals and thousands.
bool IsNumeric(absl::string_view cell);

// Reads the weights of one file, which may use a decimal point or a decimal comma, but not both.
class WeightCells {
 public:
  // `thousands` is the mark between thousands, or 0 for none. Where semicolons part the columns,
  // the comma is the usual decimal mark.
  WeightCells(char separator, char thousands)
      : usual_mark_(separator == ';' ? ',' : '.'), thousands_(thousands) {}

  absl::Status Parse(absl::string_view cell, uint32_t line, double& weight);

  // Refuses a file in which the unusual mark could always be parting thousands.
  absl::Status Finish() const;

  // Whether a weight was refused that has a mark.
  bool doubts_marks() const { return doubts_marks_; }
  // Whether a weight such as 1,250.75 or 1,250,000 has shown what parts the thousands.
  bool proves_thousands() const { return proves_thousands_; }

 private:
  const char usual_mark_;
  const char thousands_;
  char mark_ = 0;
  bool mark_is_decimal_ = false;
  bool doubts_marks_ = false;
  bool proves_thousands_ = false;
  std::string first_marked_;
  uint32_t first_marked_line_ = 0;
};

// Calls `read`, and again with each mark between thousands if that is what failed.
absl::Status ReadWeights(char separator, absl::FunctionRef<absl::Status(WeightCells&)> read);

// Reads the weights from dictionaries such as {'weight': 2}. One that is absent is 1.
class WeightAttributes {
 public:
  // An empty `key` stands for "weight".
  explicit WeightAttributes(const std::string& key) : asked_(key) {}

  absl::Status Parse(absl::string_view cell, uint32_t line, double& weight);

  // Refuses a file in which no edge has the key, if it was asked for or another holds numbers.
  absl::Status Finish() const;

 private:
  const std::string asked_;
  bool found_ = false;
  std::string other_key_;
  uint32_t other_key_line_ = 0;
};

}  // namespace kstep
