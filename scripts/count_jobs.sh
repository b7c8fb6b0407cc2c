#!/bin/sh
# Prints how many compilers can run at once: one a core, if each can have 2 GiB of memory.
set -eu

bytes=$(awk '/^MemAvailable:/ { printf "%.0f", $2 * 1024 }' /proc/meminfo)
for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
  if [ -r "$file" ] && read -r limit <"$file" && [ "$limit" != max ] && [ "$limit" -lt "$bytes" ]; then
    bytes=$limit
  fi
done
# nproc would obey OpenMP's variables, which are there for other programs.
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
jobs=$((bytes >> 31))
echo $((jobs < 1 ? 1 : jobs < cores ? jobs : cores))
