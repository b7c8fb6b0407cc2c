#!/bin/bash
# Usage: arm64_sysroot.sh FOLDER
# Unpacks Debian 12's ARM64 builds of our libraries into FOLDER, unless it is there.
set -euo pipefail
if [ -d "$1" ]; then exit 0; fi

packages=$(sed -En 's/^build (.*-dev|protobuf-.*)/\1/p' "$(dirname "$0")/../../scripts/packages.txt")
rm -rf "$1.partial"
mkdir -p "$1.partial"
mmdebstrap --quiet --variant=extract --architectures=arm64 \
  --include="$(xargs <<<"$packages") libgmock-dev libstdc++-12-dev" bookworm "$1.partial"
# Links such as libz.so -> /lib/... would lead out of the folder.
find "$1.partial" -type l -lname '/*' | while read -r link; do
  ln -sfnr "$1.partial$(readlink "$link")" "$link"
done
mv "$1.partial" "$1"
