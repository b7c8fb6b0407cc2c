// The library's public face. docs/library.md shows it at work.
#pragma once

#include "common/evaluation/evaluate.h"   // Evaluate
#include "common/evaluation/predictor.h"  // Predictor
#include "common/formats/problem_file.h"  // ReadProblem
#include "common/graph/problem.h"         // Problem
#include "common/model/model_file.h"      // ReadModel
#include "common/search/search.h"         // FindLabel
#include "common/solve/solve.h"           // Solve
