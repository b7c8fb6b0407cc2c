#!/bin/sh
# Usage: build_wheel.sh BUILD_FOLDER OUTPUT_FOLDER
# Builds a wheel that holds the Python package, the programs and their libraries.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1/wheel"
work=$(cd "$1/wheel" && pwd)

"${PYTHON:-/usr/bin/python3}" -m venv "$work/venv"
PATH=$work/venv/bin:$PATH
pip install --quiet --disable-pip-version-check auditwheel patchelf
rm -rf "$work/plain"
pip wheel --disable-pip-version-check --no-deps --wheel-dir "$work/plain" "$root"
auditwheel repair --wheel-dir "$2" "$work"/plain/*.whl
