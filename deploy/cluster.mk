# Included by the Makefile. See docs/clusters.md.
#
#   make cluster       train in containers; ACTORS, ORACLES and GRADIENT_WORKERS say how many
#   make test-cluster  build the images, and run the Compose, Kubernetes and Slurm tests
#   make test-tsan     run the queue, lease and assembly tests under ThreadSanitizer
#   make test-asan     run the C++ and process tests under AddressSanitizer

ACTORS ?= 4
ORACLES ?= 1
GRADIENT_WORKERS ?= 0

.PHONY: cluster test-cluster test-tsan test-asan

cluster:
	deploy/cluster.sh $(ACTORS) $(ORACLES) $(GRADIENT_WORKERS)

test-cluster: all venv
	@scripts/install_packages.sh cluster
	@scripts/install_tools.sh $(BUILD)/tools cluster
	@scripts/install_tools.sh $(BUILD)/tools test
	deploy/test_image.sh kstep:test
	deploy/test_image.sh kstep-python:test torch
	KSTEP_IMAGE=kstep:test KSTEP_PYTHON_IMAGE=kstep-python:test \
	  PATH="$(abspath $(BUILD))/tools/bin:$$PATH" $(VENV)/bin/python -m pytest \
	  -rP tests/cluster/test_compose.py tests/cluster/test_kubernetes.py \
	  tests/cluster/test_slurm.py $(PYTEST_FLAGS)

sanitized = cmake -S . -B $(BUILD)/$(1) -G Ninja --log-level=WARNING -DKSTEP_SANITIZE=$(1) \
              -DKSTEP_BENCHMARKS=OFF -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG" $(CMAKE_FLAGS) && \
            cmake --build $(BUILD)/$(1) --parallel $(JOBS) --target $(2)

test-tsan:
	@$(call install,build test)
	$(call sanitized,thread,exchange_test)
	$(BUILD)/thread/tests/exchange_test --gtest_brief=1 --gtest_repeat=10

test-asan: export ASAN_OPTIONS := detect_stack_use_after_return=1
test-asan: venv
	@$(call install,build test)
	$(call sanitized,address,all)
	ln -sfn ../venv $(BUILD)/address/venv
	ctest --test-dir $(BUILD)/address --output-on-failure --parallel $(JOBS)
	KSTEP_BIN=$(abspath $(BUILD))/address/bin $(VENV)/bin/python -m pytest tests $(PYTEST_FLAGS)
