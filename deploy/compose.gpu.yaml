# Gives the learner a GPU. See docs/training.md.
#   docker compose -f deploy/compose.yaml -f deploy/compose.gpu.yaml up --scale actor=4
services:
  learner:
    image: kstep-gpu:local
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/gpu.Dockerfile
      args:
        BASE_IMAGE: ${KSTEP_BASE_IMAGE:-debian:12-slim}
    # Adds the flag to the command of compose.yaml, which names the program first.
    entrypoint: [sh, -c, 'exec "$$0" "$$@" --device=cuda']
    # CUDA keeps the kernels that it compiles in the home folder.
    environment: [HOME=/tmp]
    tmpfs: [/tmp]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
