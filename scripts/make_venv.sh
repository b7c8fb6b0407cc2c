#!/bin/sh
# Usage: make_venv.sh FOLDER
# Makes the Python environment for tests, linters and benchmarks, or brings it up to date. It imports
# kstep from this checkout, and kstep finds the build that FOLDER lies in.
set -eu

venv=$1
requirements=$(dirname "$0")/requirements.txt
cmp -s "$requirements" "$venv/requirements.txt" && exit 0

echo "Installing into $venv: $(grep -o '^[^#;]*' "$requirements" | xargs)"
# Debian's own Python or the conda environment's, since those are the ones that see their torch.
"${PYTHON:-/usr/bin/python3}" -m venv --system-site-packages "$venv"
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$requirements"
packages=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
realpath "$(dirname "$0")/../python" > "$packages/kstep.pth"
cp "$requirements" "$venv/requirements.txt"
