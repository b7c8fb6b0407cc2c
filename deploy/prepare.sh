#!/bin/sh
# Usage: kstep-prepare UID:GID RUN
# Runs once, as root, before a Compose cluster: makes its token, and a folder that it can write.
set -eu
user=$1
folder=/runs/$2

if [ ! -s /secrets/token ]; then
  (umask 077 && head -c 33 /dev/urandom | base64 > /secrets/token)
fi
chown "$user" /secrets/token

# Docker makes a missing folder for root. It belongs to whoever owns the settings.
if [ "$(stat -c %u /runs)" = 0 ]; then chown --reference=/settings.flags /runs; fi
mkdir -p "$folder"
if [ "$(stat -c %u "$folder")" = 0 ]; then chown -R "$user" "$folder"; fi
