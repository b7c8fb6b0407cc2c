#!/bin/bash
# Usage: lint.sh BUILD_FOLDER JOBS
# Runs every linter, the quick ones first, and fails if any of them has something to say.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

build=$1
jobs=$2
status=0
check() {
  echo "== $1"
  "${@:2}" || status=1
}
files() { git ls-files --cached --others --exclude-standard -- "$@"; }

mapfile -t cpp < <(files '*.cc' '*.h')
mapfile -t python < <(files '*.py' '*.ipynb')
mapfile -t python_source < <(files '*.py' ':!conftest.py' ':!tests/' ':!*/tests/*' ':!*_pb2.py')

check clang-format clang-format-16 --dry-run --Werror "${cpp[@]}"
check "ruff format" "$build/venv/bin/ruff" format --check "${python[@]}"
check "ruff check" "$build/venv/bin/ruff" check "${python[@]}"
check mypy "$build/venv/bin/mypy" "${python_source[@]}"
# Headers are checked with the files that include them.
check clang-tidy xargs -d '\n' -n 1 -P "$jobs" clang-tidy-16 -p "$build" --quiet \
  --extra-arg=-Wno-error --extra-arg=-Wno-unknown-warning-option \
  --extra-arg=-fno-caret-diagnostics < <(files '*.cc')
exit $status
