#!/bin/bash
# Usage: deploy/test_image.sh TAG [PIP_PACKAGES]
# Builds an image with no container registry: unless KSTEP_BASE_IMAGE names a base, debootstrap
# makes one, once.
set -euo pipefail

base=${KSTEP_BASE_IMAGE:-kstep-debootstrap:12}
if [ -z "${KSTEP_BASE_IMAGE:-}" ] && ! docker image inspect "$base" > /dev/null 2>&1; then
  as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
  folder=$(mktemp -d)
  trap 'as_root rm -rf --one-file-system "$folder"' EXIT
  as_root debootstrap --variant=minbase bookworm "$folder/root"
  as_root tar -C "$folder/root" -c --exclude='./var/cache/apt/*' --exclude='./var/lib/apt/lists/*' . |
    docker import - "$base"
fi
cd "$(dirname "$0")/.."
docker build --build-arg "BASE_IMAGE=$base" --build-arg "PIP_PACKAGES=${2:-}" \
  -f deploy/Dockerfile -t "$1" .
