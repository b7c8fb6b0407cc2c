#!/bin/sh
# Usage: build_wheel.sh CONDA_FOLDER WORK_FOLDER JOBS OUTPUT_FOLDER
# Builds a wheel that holds the Python package, the programs and their libraries. The conda
# environment's compiler targets glibc 2.28, whatever this system has.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(realpath -m "$2")
export PATH="$work/venv/bin:$1/bin:$PATH" CC="$1/bin/gcc" CXX="$1/bin/g++" CMAKE_PREFIX_PATH="$1"
export CMAKE_BUILD_PARALLEL_LEVEL="$3" PIP_DISABLE_PIP_VERSION_CHECK=1

[ -d "$work/venv" ] || "$1/bin/python" -m venv "$work/venv"
pip install --quiet 'patchelf>=0.19' wheel "$(grep -o 'scikit-build-core[^"]*' "$root/pyproject.toml")" \
  "$(grep -o 'nanobind==[0-9.]*' "$root/pyproject.toml")"
rm -rf "$work/plain"
# With a build folder that lasts, and the same tools each time, a second wheel compiles little.
pip wheel --no-deps --no-build-isolation --config-settings=build-dir="$work/cmake" \
  --wheel-dir "$work/plain" "$root"
wheel unpack --dest "$work/plain" "$work"/plain/*.whl
python "$root/scripts/bundle_libraries.py" "$1" "$work"/plain/*/
mkdir -p "$4"
wheel pack --dest-dir "$4" "$work"/plain/*/
