#!/bin/sh
# Usage: install_nanobind.sh FOLDER
# Installs into FOLDER the nanobind that pyproject.toml names, for building the Python extension.
set -eu

requirement=$(grep -o 'nanobind==[0-9.]*' "$(dirname "$0")/../pyproject.toml")
[ -d "$1/nanobind-${requirement#*==}.dist-info" ] && exit 0

echo "Installing into $1: $requirement"
"${PYTHON:-/usr/bin/python3}" -m pip install --quiet --disable-pip-version-check --upgrade \
  --root-user-action=ignore --target "$1" "$requirement"
