# Gives the learner a GPU. See docs/training.md.
#   docker compose -f deploy/compose.yaml -f deploy/compose.gpu.yaml up --scale actor=4
services:
  learner:
    image: ${KSTEP_GPU_IMAGE:-kstep-gpu:local}
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE_IMAGE: ${KSTEP_BASE_IMAGE:-debian:12-slim}
        PIP_PACKAGES: ${KSTEP_PIP_PACKAGES:-torch}
        # A build for CUDA 12 runs under a newer driver too.
        CUDA: ${KSTEP_CUDA:-12}
    # Adds the flags to the command of compose.yaml, which names the program first.
    entrypoint: [sh, -c, 'exec "$$0" "$$@" --device=cuda --network="$$KSTEP_NETWORK"']
    # CUDA keeps the kernels that it compiles in the home folder.
    environment: [HOME=/tmp]
    tmpfs: [/tmp]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
