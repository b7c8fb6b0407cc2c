# Included by the Makefile. They need Debian 12 on x86-64, Docker and micromamba.
#
#   make test-portable  the three below
#   make test-conda     train and run every test, without root, on a system with no compiler
#   make test-arm64     cross-compile, run the library's tests under qemu, and compare with x86-64
#   make test-wheel     try the wheel on glibc 2.28 with the oldest and newest Python, and git+URL

PORTABLE := $(abspath $(BUILD))/portable
LIBRARY_TESTS := base evaluation formats graph model policy search solve sweep walk

.PHONY: test-portable test-conda test-arm64 test-wheel

test-portable: test-conda test-arm64 test-wheel

test-conda:
	@scripts/install_packages.sh portable
	tests/portable/without_root.sh $(PORTABLE)/home make train test

test-arm64: export ARM64_SYSROOT := $(PORTABLE)/arm64-sysroot
test-arm64: programs venv
	@scripts/install_packages.sh portable
	tests/portable/arm64_sysroot.sh $(ARM64_SYSROOT)
	cmake -S . -B $(PORTABLE)/arm64 -G Ninja --log-level=WARNING -DKSTEP_BENCHMARKS=OFF \
	  -DKSTEP_WERROR=ON --toolchain $(CURDIR)/tests/portable/arm64.cmake
	cmake --build $(PORTABLE)/arm64 --parallel $(JOBS) --target programs $(LIBRARY_TESTS:%=%_test)
	ctest --test-dir $(PORTABLE)/arm64 --output-on-failure --parallel $(JOBS) \
	  --tests-regex '^($(subst $() ,|,$(LIBRARY_TESTS)))_test$$'
	ARM64_BIN=$(PORTABLE)/arm64/bin $(VENV)/bin/python -m pytest tests/portable/test_arm64.py

test-wheel: wheel programs venv
	KSTEP_WHEEL=$$(ls -t $(CURDIR)/dist/*.whl | head -1) \
	  $(VENV)/bin/python -m pytest -rP tests/portable/test_wheel.py
