// What the headings of a table's columns mean.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace kstep {

enum class Role {
  kUnknown,
  kSource,
  kTarget,
  kWeight,
  kQuantity,  // Such as "cost": the weight, if no other column holds numbers.
  kRemark,    // Such as Gephi's "Type" and "Label".
  kRowNumber,
};

Role RoleOf(absl::string_view heading);

// Whether two headings differ only as "u" and "v", or "node1" and "node2", do.
bool ArePaired(absl::string_view first, absl::string_view second);

}  // namespace kstep
