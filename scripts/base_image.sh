#!/bin/bash
# Usage: base_image.sh TAG DEBIAN_RELEASE [PACKAGE,...]
# Makes a minimal Debian image with debootstrap, unless it is there, so that tests need no registry.
set -euo pipefail

if docker image inspect "$1" >/dev/null 2>&1; then exit 0; fi
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
folder=$(mktemp -d)
trap 'as_root rm -rf --one-file-system "$folder"' EXIT
as_root debootstrap --variant=minbase ${3:+"--include=$3"} "$2" "$folder/root"
# Behind a proxy, pip in the image must trust the authorities that this host has been given.
authorities=/usr/local/share/ca-certificates
if [ -d $authorities ]; then as_root cp -r --parents $authorities "$folder/root"; fi
as_root tar -C "$folder/root" -c --exclude='./var/cache/apt/*' --exclude='./var/lib/apt/lists/*' . |
  docker import - "$1"
