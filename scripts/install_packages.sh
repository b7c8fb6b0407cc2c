#!/bin/sh
# Usage: install_packages.sh GROUP...
# Installs the Debian packages of those groups in packages.txt that are missing.
set -eu

list=$(dirname "$0")/packages.txt
if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian: install the counterparts of the packages in $list yourself." >&2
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

echo "Installing Debian packages:$missing"
sudo=
if [ "$(id -u)" -ne 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: apt-get update && apt-get install$missing" >&2
    exit 1
  fi
  sudo=sudo
fi
$sudo apt-get update -qq
# shellcheck disable=SC2086 # One word for each package.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
  -o DPkg::Lock::Timeout=300 $missing
