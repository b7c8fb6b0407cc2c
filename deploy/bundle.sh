#!/bin/bash
# Usage: bundle.sh PREFIX BASE_LIBRARIES
# Copies the shared libraries that PREFIX/bin loads into PREFIX/lib, with their licences, except
# those that the file BASE_LIBRARIES names.
set -euo pipefail
prefix=$1

mkdir -p "$prefix/lib"
ldd "$prefix"/bin/* | awk 'NR == FNR {base[$1]; next} /=>/ && !($1 in base) {print $3}' "$2" - |
  sort -u > /tmp/libraries
xargs cp --dereference --target-directory="$prefix/lib" < /tmp/libraries
xargs realpath < /tmp/libraries | sed 's|^/usr|*|' | xargs dpkg --search | cut -d: -f1 | sort -u |
  while read -r package; do
    install -D -m 644 "/usr/share/doc/$package/copyright" "$prefix/share/doc/$package/copyright"
  done
