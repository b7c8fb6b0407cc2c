#!/bin/bash
# Usage: fuzz_formats.sh BUILD_FOLDER SECONDS
# Fuzzes every file reader, starting from the texts in the unit tests.
set -euo pipefail
cd "$(dirname "$0")/.."

corpus=$1/corpus
mkdir -p "$corpus"
count=0
grep -o '"[^ ]*\( [^ ]*\)*\\n"' common/formats/problem_file_test.cc | sed 's/^"g[^"]*", //' |
  while read -r text; do
    text=${text#\"}
    printf '\0\0%b' "${text%\"}" >"$corpus/seed-$((count += 1))"
  done
UBSAN_OPTIONS=halt_on_error=1 "$1/tests/formats_fuzzer" "$corpus" -max_total_time="$2" \
  -max_len=512 -timeout=10 -malloc_limit_mb=256 -artifact_prefix="$1/"
