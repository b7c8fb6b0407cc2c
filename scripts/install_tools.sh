#!/bin/sh
# Usage: install_tools.sh FOLDER GROUP
# Installs into FOLDER/bin the programs of that group in tools.txt that are not on PATH.
set -eu

folder=$(realpath -m "$1")
missing=$(sed -n "s/^$2 //p" "$(dirname "$0")/tools.txt" | while read -r program package; do
  [ -x "$folder/bin/$program" ] || command -v "$program" >/dev/null || echo "$package"
done | xargs)
[ -n "$missing" ] || exit 0

conda=$(dirname "$0")/conda/manager.sh
"$conda" || {
  echo "Skipping the tests that need: $missing" >&2
  echo "To run them, put those programs on PATH, or install pixi, mamba or conda." >&2
  exit 0
}
echo "Installing from conda-forge into $1: $missing"
if [ -d "$folder/conda-meta" ]; then action=install; else action=create; fi
# shellcheck disable=SC2086 # One word for each package.
"$conda" $action --prefix "$folder" $missing
