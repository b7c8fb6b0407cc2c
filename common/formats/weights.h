// Weights as tables and NetworkX write them.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace kstep {

// Reads the weights of one file, which may use a decimal point or a decimal comma, but not both.
class WeightCells {
 public:
  // Where semicolons part the columns, the comma is the usual mark.
  explicit WeightCells(char separator) : usual_mark_(separator == ';' ? ',' : '.') {}

  absl::Status Parse(absl::string_view cell, uint32_t line, double& weight);

  // Refuses a file in which the unusual mark could always be parting thousands.
  absl::Status Finish() const;

 private:
  const char usual_mark_;
  char mark_ = 0;
  bool mark_is_decimal_ = false;
  std::string first_marked_;
  uint32_t first_marked_line_ = 0;
  std::string with_point_;
};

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
