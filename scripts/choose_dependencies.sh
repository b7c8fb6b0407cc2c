#!/bin/sh
# Usage: choose_dependencies.sh BUILD_FOLDER
# Prints where that build's compiler and libraries come from: debian, conda or system.
set -eu

cache=$1/CMakeCache.txt
if grep -qs '^CMAKE_CXX_COMPILER:.*/conda/bin/' "$cache"; then
  echo conda
elif [ -f "$cache" ]; then
  if grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then echo debian; else echo system; fi
elif "$(dirname "$0")/install_packages.sh" --possible build; then
  echo debian
else
  echo conda
fi
