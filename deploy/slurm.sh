#!/bin/bash
# Trains on every node of a Slurm job. The programs must be on PATH, and FLAGS go to the learner:
#   sbatch --nodes=4 deploy/slurm.sh --run_dir=runs/big FLAGS
# The same command resumes a job that ran out of time.
#SBATCH --job-name=kstep
#SBATCH --exclusive
set -euo pipefail

KSTEP_TOKEN=$(head -c 33 /dev/urandom | base64)
export KSTEP_TOKEN
learner=$(hostname):7070
on_every_node() { srun --overlap --ntasks-per-node=1 --cpu-bind=none "$@" & }
# The learner sends its workers every setting, but no code.
network= device=cpu
find_module() {
  local word flag previous= lines
  for word in "$@"; do
    for flag in "$word" "$previous=$word"; do
      case $flag in
        --network=* | -network=*) network=${flag#*=} ;;
        --device=* | -device=*) device=${flag#*=} ;;
        --flagfile=* | -flagfile=*)
          mapfile -t lines < <(sed '1s/^\xEF\xBB\xBF//; s/^\s*//; s/\s*$//' "${flag#*=}")
          find_module "${lines[@]}"
          ;;
      esac
    done
    previous=${word##*=*}
  done
}
FUNCNEST=10 find_module "$@"

on_every_node oracle_service --learner="$learner" --listen=0.0.0.0:0
on_every_node actor --learner="$learner" --threads=0 \
  ${network:+--network="$network" --device="$device"}
on_every_node learner --join="$learner" --network="$network" --device="$device"
exec learner --actors=0 --listen=0.0.0.0:7070 "$@"
