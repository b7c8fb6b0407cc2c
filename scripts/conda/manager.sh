#!/bin/sh
# Usage: manager.sh [create|install ARGUMENT...]
# Runs whichever conda package manager is here, on conda-forge alone. With no arguments, it only says
# by its status whether there is one.
set -eu

manager=$(command -v micromamba || command -v mamba || command -v "${MAMBA_EXE:-mamba}" ||
  command -v "${CONDA_EXE:-conda}" || command -v pixi)
[ $# -gt 0 ] || exit 0

set -- "$@" --yes --quiet --override-channels --channel conda-forge
if [ "${manager##*/}" = pixi ]; then set -- exec --channel conda-forge micromamba "$@"; fi
exec "$manager" "$@"
