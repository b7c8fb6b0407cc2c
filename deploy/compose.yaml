# A training cluster on one machine. See docs/clusters.md.
#   docker compose -f deploy/compose.yaml up --scale actor=4 --scale gradient=1
x-program: &program
  image: ${KSTEP_IMAGE:-kstep:local}
  pull_policy: never
  user: ${KSTEP_USER:-1000:1000}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: on-failure:3
  depends_on:
    prepare: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, kstep-healthcheck]
    interval: 10s
    timeout: 6s

services:
  prepare:
    image: ${KSTEP_IMAGE:-kstep:local}
    pull_policy: build
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE_IMAGE: ${KSTEP_BASE_IMAGE:-debian:12-slim}
    user: "0:0"
    network_mode: none
    command: [kstep-prepare, "${KSTEP_USER:-1000:1000}", "${KSTEP_RUN:-cluster}"]
    volumes:
      - secrets:/secrets
      - ${KSTEP_RUNS:-../runs}:/runs
      - ${KSTEP_FLAGS:-./settings.flags}:/settings.flags:ro

  learner:
    <<: *program
    command:
      - learner
      - --flagfile=/settings.flags
      - --run_dir=/runs/${KSTEP_RUN:-cluster}
      - --actors=0
      - --listen=0.0.0.0:7070
      - --token_file=/secrets/token
      - --metrics_listen=127.0.0.1:9090
    # Workers start first: one that started after a short run had ended would wait in vain.
    depends_on:
      prepare: {condition: service_completed_successfully}
      actor: {condition: service_started}
      oracle: {condition: service_started}
    stop_grace_period: 1m
    working_dir: /data
    volumes:
      - secrets:/secrets:ro
      - ${KSTEP_RUNS:-../runs}:/runs
      - ${KSTEP_FLAGS:-./settings.flags}:/settings.flags:ro
      - ${KSTEP_DATA:-..}:/data:ro

  actor:
    <<: *program
    command:
      - actor
      - --learner=learner:7070
      - --learner_timeout=1m
      - --token_file=/secrets/token
      - --metrics_listen=127.0.0.1:9090
    volumes: ["secrets:/secrets:ro"]

  oracle:
    <<: *program
    command:
      - oracle_service
      - --listen=0.0.0.0:7071
      - --learner=learner:7070
      - --learner_timeout=1m
      - --token_file=/secrets/token
      - --metrics_listen=127.0.0.1:9090
    volumes: ["secrets:/secrets:ro"]

  # The learner's own threads serve one machine, so there are none of these until you scale it.
  gradient:
    <<: *program
    scale: 0
    command:
      - learner
      - --join=learner:7070
      - --learner_timeout=1m
      - --token_file=/secrets/token
      - --metrics_listen=127.0.0.1:9090
    volumes: ["secrets:/secrets:ro"]

  # A service of its own, since a scaled one cannot publish a fixed port.
  query:
    <<: *program
    profiles: [query]
    command:
      - oracle_service
      - --listen=0.0.0.0:7071
      - --open_queries
      - --metrics_listen=127.0.0.1:9090
    ports: ["127.0.0.1:${KSTEP_QUERY_PORT:-7071}:7071"]

volumes:
  secrets:
