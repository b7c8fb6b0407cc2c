#!/bin/bash
# Usage: without_root.sh HOME_FOLDER COMMAND...
# Runs a command in a copy of this checkout, as a user who is not root, in a Debian 13 container that
# has make and no compiler. HOME_FOLDER keeps the copy and its build. micromamba is lent from here.
set -euo pipefail
home=$(realpath -m "$1")
shift
cd "$(dirname "$0")/../.."

scripts/base_image.sh kstep-bare:13 trixie make
mkdir -p "$home/kstep"
git ls-files -z --cached --others --exclude-standard |
  tar -c --null --ignore-failed-read --files-from=- | tar -x -C "$home/kstep"
user=$(id -u):$(id -g)
if [ "$user" = 0:0 ]; then user=1000:1000 && chown -R $user "$home"; fi

certificates=/etc/ssl/certs/ca-certificates.crt
# setsid, as in a login: a stopped process that loses its parent is then hung up on.
exec docker run --rm --init --user="$user" --cap-drop=ALL --security-opt=no-new-privileges \
  --volume="$home:/home/user" --env=HOME=/home/user --env=USER=user --workdir=/home/user/kstep \
  --volume="$(command -v micromamba):/usr/local/bin/micromamba:ro" \
  --volume=$certificates:$certificates:ro --env=SSL_CERT_FILE=$certificates \
  --env=PIP_CERT=$certificates kstep-bare:13 setsid --wait "$@"
