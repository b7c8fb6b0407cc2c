# The learner's image for compose.gpu.yaml. It is built against the LibTorch of a torch wheel, and
# keeps the wheel, whose libraries it loads, so it takes several gigabytes.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE}
COPY scripts/packages.txt /tmp/
RUN apt-get update \
 && sed -n '/torch/d; s/^build //p' /tmp/packages.txt \
    | xargs apt-get install -y --no-install-recommends ca-certificates python3-venv \
 && python3 -m venv /opt/torch \
 && /opt/torch/bin/pip install --no-cache-dir 'torch>=2.7'
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DKSTEP_TESTS=OFF -DKSTEP_BENCHMARKS=OFF \
      -DKSTEP_TORCH_PYTHON=/opt/torch/bin/python \
 && cmake --build /build --target programs --parallel "$(/source/scripts/count_jobs.sh)" \
 && cmake --install /build --strip \
 && rm -r /build
COPY deploy/healthcheck.sh /usr/local/bin/kstep-healthcheck
RUN useradd --uid 1000 --no-create-home kstep
USER 1000:1000
CMD ["learner", "--help"]
