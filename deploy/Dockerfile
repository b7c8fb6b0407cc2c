# One image for the learner, actors, oracles and the command line. Build from the project's root:
#   docker build -f deploy/Dockerfile -t kstep:local .
# With --build-arg PIP_PACKAGES=torch it has Python and those packages too, for --network and
# --device=cuda. CUDA=12 or 13 chooses a torch for that kind of driver.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS build
COPY scripts/packages.txt /tmp/
RUN ldconfig -p | awk '/=>/ {print $1}' > /tmp/base_libraries \
 && apt-get update \
 && sed -n 's/^build //p' /tmp/packages.txt | xargs apt-get install -y --no-install-recommends
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DKSTEP_TESTS=OFF -DKSTEP_BENCHMARKS=OFF \
 && cmake --build /build --target programs --parallel "$(/source/scripts/count_jobs.sh)"
RUN cmake --install /build --prefix /install --strip \
 && rm -r /install/include /install/lib \
 && /source/deploy/bundle.sh /install /tmp/base_libraries

FROM ${BASE_IMAGE}
ARG PIP_PACKAGES=
ARG CUDA=
# PyPI's torch is built for CUDA 12 up to version 2.10, and for CUDA 13 after that.
RUN case "$CUDA" in \
      "") ;; 12) echo "torch<2.11" ;; 13) echo "torch>=2.11" ;; \
      *) echo "CUDA is 12 or 13" >&2; exit 1 ;; \
    esac > /opt/constraints.txt
RUN [ -z "$PIP_PACKAGES" ] \
 || { apt-get update \
   && apt-get install -y --no-install-recommends ca-certificates python3-venv \
   && rm -r /var/lib/apt/lists \
   && python3 -m venv /opt/python \
   && /opt/python/bin/pip install --no-cache-dir -c /opt/constraints.txt $PIP_PACKAGES; }
COPY python /opt/kstep
RUN [ -z "$PIP_PACKAGES" ] || /opt/python/bin/pip install --no-cache-dir /opt/kstep
ENV KSTEP_PYTHON=/opt/python/bin/python
COPY --from=build /install /usr/local
COPY deploy/healthcheck.sh /usr/local/bin/kstep-healthcheck
COPY deploy/prepare.sh /usr/local/bin/kstep-prepare
RUN ldconfig && useradd --uid 1000 --no-create-home kstep
USER 1000:1000
CMD ["kstep", "--help"]
