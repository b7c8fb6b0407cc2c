#!/bin/bash
# Usage: deploy/cluster.sh [ACTORS [ORACLES [GRADIENT_WORKERS]]]
# Runs the Compose cluster until training ends, takes it down, and exits with the learner's status.
set -euo pipefail

if [ -z "${COMPOSE:-}" ]; then
  if docker compose version > /dev/null 2>&1; then COMPOSE="docker compose"; else COMPOSE=docker-compose; fi
fi
# The run's files should belong to the caller, but nothing runs as root.
if [ "$(id -u)" != 0 ]; then export KSTEP_USER=${KSTEP_USER:-$(id -u):$(id -g)}; fi
files=(-f "$(dirname "$0")/compose.yaml")
if [ -n "${KSTEP_NETWORK:-}" ]; then files+=(-f "$(dirname "$0")/compose.network.yaml"); fi
compose() { $COMPOSE "${files[@]}" "$@"; }

trap 'compose down --volumes' EXIT
compose up --detach "${KSTEP_BUILD:---build}" --scale "actor=${1:-4}" --scale "oracle=${2:-1}" \
  --scale "gradient=${3:-0}"
learner=$(compose ps --all --quiet learner)
docker logs --follow "$learner" &
# Docker starts a failed learner again a few times, and it resumes.
while [ "$(docker inspect --format '{{.State.Running}}' "$learner")" = true ]; do
  docker wait "$learner" > /dev/null
done
wait
exit "$(docker inspect --format '{{.State.ExitCode}}' "$learner")"
