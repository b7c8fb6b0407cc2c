# Trains your PyTorch module, which lies under KSTEP_DATA. See docs/networks.md.
#   KSTEP_NETWORK=my_net.py:Net docker compose -f deploy/compose.yaml -f deploy/compose.network.yaml up
x-module: &module
  image: ${KSTEP_PYTHON_IMAGE:-kstep-python:local}
  # Adds the flag to the command of compose.yaml, which names the program first.
  entrypoint: [sh, -c, 'exec "$$0" "$$@" --network="$$KSTEP_NETWORK"']
  environment: {KSTEP_NETWORK: "${KSTEP_NETWORK:?name the module as FILE.py:Class}", HOME: /tmp}
  tmpfs: [/tmp]
  working_dir: /data
  volumes: ["${KSTEP_DATA:-..}:/data:ro"]

services:
  prepare:
    image: ${KSTEP_PYTHON_IMAGE:-kstep-python:local}
    build:
      args:
        PIP_PACKAGES: ${KSTEP_PIP_PACKAGES:-torch}
  learner: *module
  actor: *module
  gradient: *module
  oracle:
    image: ${KSTEP_PYTHON_IMAGE:-kstep-python:local}
