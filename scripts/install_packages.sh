#!/bin/sh
# Usage: install_packages.sh [--possible] GROUP...
# Installs the Debian 12 packages of those groups in packages.txt that are missing. With --possible,
# it only says by its status whether it could.
set -eu

list=$(dirname "$0")/packages.txt
asking=false
if [ "$1" = --possible ]; then asking=true && shift; fi

if ! grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
  if $asking; then exit 1; fi
  echo "This is not Debian 12: install your system's counterparts of group $* in $list." >&2
  exit 0
fi

installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
missing=
for group in "$@"; do
  for package in $(sed -n "s/^$group //p" "$list"); do
    echo "$installed" | grep -qxF "installed $package" || missing="$missing $package"
  done
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
if $asking; then
  [ -z "$sudo" ] || command -v sudo >/dev/null
  exit
fi

echo "Installing Debian packages:$missing"
if ! $sudo apt-get update -qq; then
  echo "Have root install them, or build without root: make DEPS=conda BUILD=build-conda" >&2
  exit 1
fi
# shellcheck disable=SC2086 # One word for each package.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
  -o DPkg::Lock::Timeout=300 $missing
