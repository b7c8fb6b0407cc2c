#!/bin/bash
# Usage: deploy/test_image.sh TAG [PIP_PACKAGES]
# Builds an image with no container registry, unless KSTEP_BASE_IMAGE names a base.
set -euo pipefail
cd "$(dirname "$0")/.."

base=${KSTEP_BASE_IMAGE:-kstep-debootstrap:12}
[ -n "${KSTEP_BASE_IMAGE:-}" ] || scripts/base_image.sh "$base" bookworm
docker build --build-arg "BASE_IMAGE=$base" --build-arg "PIP_PACKAGES=${2:-}" \
  -f deploy/Dockerfile -t "$1" .
