// The flags of every program that reads graph files.
#pragma once

#include "common/formats/graph_file.h"
#include "common/process/command_line.h"

namespace kstep {

FlagGroup GraphFileFlags();

ReadOptions ReadOptionsFromFlags();

}  // namespace kstep
