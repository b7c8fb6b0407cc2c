#!/bin/bash
# Usage: install.sh FOLDER GROUP...
# Makes the locked conda-forge environment in FOLDER, or adds those groups to it. It needs no root.
# On a platform with no lock, it takes the newest versions.
set -eu

here=$(dirname "$0")
folder=$(realpath -m "$1")
shift
platform=$(uname -sm | sed 's/Linux x86_64/linux-64/; s/Linux /linux-/')
list=$here/$platform.lock
[ -f "$list" ] || list=$here/packages.txt

missing=
for group in "$@"; do
  for package in $(sed -n "s/PLATFORM/$platform/; s/^$group //p" "$list"); do
    compgen -G "$folder/conda-meta/${package//=/-}*.json" >/dev/null || missing+=" $package"
  done
done
[ -n "$missing" ] || exit 0

if ! "$here/manager.sh"; then
  echo "This build needs pixi, mamba or conda. Without root: curl -fsSL https://pixi.sh/install.sh | sh" >&2
  exit 1
fi
echo "Installing $(echo "$missing" | wc -w) packages from conda-forge into $folder"
if [ -d "$folder/conda-meta" ]; then action=install; else action=create; fi
# shellcheck disable=SC2086 # One word for each package.
"$here/manager.sh" $action --prefix "$folder" $missing
