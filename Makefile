# Shortcuts that install what is missing, then call CMake. CMake also works by itself.
#
#   make             build the programs into build/bin, and the Python extension
#   make train       train to 99% in a new folder under runs/; FLAGS go to the learner
#   make python      make build/venv/bin/python import kstep, as well as dimod and torch
#   make test        build everything, and run every test
#   make lint        check the format and style of all C++ and Python
#   make benchmarks  build what the scripts in bench/ need
#   make wheel       build a Python wheel with all that it needs, into dist/
#   make study       run every experiment of docs/study.md, and redraw it
#   make docs        run the tutorials again, and write the Python reference
#   make install     install into PREFIX
#
# Outside CI: make test-torch-wheel, make fuzz-formats, and the targets of deploy/cluster.mk and
# tests/portable/portable.mk.
#
# CMAKE_FLAGS go to CMake, and JOBS is how many compilers run at once. DEPS is where the compiler
# and libraries come from: debian, conda, or system for those that you have installed.

BUILD ?= build
DEPS := $(shell scripts/choose_dependencies.sh $(BUILD))
CONDA := $(abspath $(BUILD))/conda

ifeq ($(DEPS),conda)
export PATH := $(CONDA)/bin:$(PATH)
export PYTHON := $(CONDA)/bin/python
export CC := $(CONDA)/bin/gcc
export CXX := $(CONDA)/bin/g++
export CMAKE_PREFIX_PATH := $(CONDA)
install = scripts/conda/install.sh $(CONDA) build $(1)
else ifeq ($(DEPS),debian)
install = scripts/install_packages.sh $(1)
else ifeq ($(DEPS),system)
install = true
else
$(error DEPS is debian, conda or system)
endif

PREFIX ?= /usr/local
JOBS ?= $(shell scripts/count_jobs.sh)
FUZZ_SECONDS ?= 300
FUZZ_SANITIZERS := address,undefined,fuzzer-no-link
PYTHON3 := $(or $(PYTHON),/usr/bin/python3)
VENV := $(BUILD)/venv
NANOBIND := $(abspath $(BUILD))/nanobind
WITH_PYTHON := -DKSTEP_PYTHON=ON -Dnanobind_DIR=$(NANOBIND)/nanobind/cmake \
               -DPython_EXECUTABLE=$(PYTHON3)

export KSTEP_BIN := $(abspath $(BUILD))/bin
export PATH := $(PATH):$(abspath $(BUILD))/tools/bin

configure = cmake -S . -B $(BUILD) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja) \
            --log-level=WARNING $(1) $(CMAKE_FLAGS)
build = cmake --build $(BUILD) --parallel $(JOBS) --target $(1)

.PHONY: all programs extension train python test lint study benchmarks docs wheel install clean
.PHONY: everything nanobind venv test-torch-wheel fuzz-formats
.NOTPARALLEL:

# A first build leaves the tests out, so that it needs fewer packages.
configured = $(wildcard $(BUILD)/build.ninja $(BUILD)/Makefile)
first_flags = $(if $(configured),,-DKSTEP_TESTS=OFF -DKSTEP_BENCHMARKS=OFF)

all: programs extension

programs:
	@$(call install,build)
	$(if $(first_flags)$(CMAKE_FLAGS),$(call configure,$(first_flags)))
	$(call build,programs)

extension: nanobind
	@$(call install,build)
	$(call configure,$(first_flags) $(WITH_PYTHON))
	$(call build,_core)

python: all venv

train: programs
	@mkdir -p runs
	$(BUILD)/bin/learner --actors=2 --stop_at_accuracy=0.99 \
	  --run_dir=$$(mktemp -d runs/$$(date +%Y%m%d-%H%M%S)-XXX) $(FLAGS)

test: everything venv
	@scripts/install_tools.sh $(BUILD)/tools test
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $(JOBS)
	$(VENV)/bin/python -m pytest $(PYTEST_FLAGS)

# clang-tidy needs the generated headers.
lint: everything venv
	@scripts/install_packages.sh lint
	scripts/lint.sh $(BUILD) $(JOBS)

benchmarks: everything venv

study: benchmarks
	$(VENV)/bin/python -m kstep.study --page=docs/study.md $(FLAGS)

docs: python
	$(VENV)/bin/python scripts/write_reference.py > docs/reference.md
	$(VENV)/bin/python scripts/run_tutorials.py docs/tutorials/*.ipynb

wheel:
	@scripts/conda/install.sh $(CONDA) build
	scripts/build_wheel.sh $(CONDA) $(BUILD)/wheel $(JOBS) dist

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	cmake --build $(BUILD) --target clean

everything: nanobind
	@$(call install,build test)
	$(call configure,-DKSTEP_TESTS=ON -DKSTEP_BENCHMARKS=ON $(WITH_PYTHON))
	$(call build,all)

nanobind:
	@$(call install,python)
	@scripts/install_nanobind.sh $(NANOBIND)

venv:
	@$(call install,test)
	@scripts/make_venv.sh $(VENV)

# Against the LibTorch in a torch wheel, which is several gigabytes, unless TORCH_PYTHON has one.
test-torch-wheel: BUILD := $(BUILD)-torch
test-torch-wheel: TORCH_PYTHON ?= $(BUILD)/venv/bin/python
test-torch-wheel:
	@$(call install,build test)
	@command -v $(TORCH_PYTHON) >/dev/null || $(PYTHON3) -m venv $(BUILD)/venv
	@$(TORCH_PYTHON) -m pip show --quiet torch || $(TORCH_PYTHON) -m pip install 'torch>=2.7'
	$(call configure,-DKSTEP_TORCH_PYTHON=$(TORCH_PYTHON))
	$(call build,learner learner_test network_test)
	ctest --test-dir $(BUILD) --output-on-failure --tests-regex '^(learner|network)_test$$'
	rm -rf $(BUILD)/run
	$(BUILD)/bin/learner --actors=2 --stop_at_accuracy=0.99 --run_dir=$(BUILD)/run $(FLAGS)

fuzz-formats: BUILD := $(BUILD)-fuzz
fuzz-formats:
	@scripts/install_packages.sh build fuzz
	CC=clang-16 CXX=clang++-16 $(call configure,-DKSTEP_SANITIZE=$(FUZZ_SANITIZERS) \
	  -DKSTEP_TESTS=OFF -DKSTEP_BENCHMARKS=OFF)
	$(call build,formats_fuzzer)
	scripts/fuzz_formats.sh $(BUILD) $(FUZZ_SECONDS)

-include deploy/cluster.mk tests/portable/portable.mk
