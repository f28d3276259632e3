# A thin front for CMake and scripts/. docs/development.md describes every target.
BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
RUNS ?= 50
FORM ?= long
FUZZ_SECONDS ?= 300
JOBS ?= $(shell nproc)
# Debian's pytest belongs to the system's Python, which need not be the first on PATH.
PYTHON ?= $(if $(wildcard /etc/debian_version),/usr/bin/python3,python3)

MAKEFLAGS += --no-print-directory
export NESTPROF_BUILD = $(abspath $(BUILD))

# $(call configure,ON|OFF): with or without the unit tests.
configure = cmake -S . -B "$(BUILD)" --log-level=WARNING -DNESTPROF_TESTS=$(1) $(CMAKE_FLAGS) \
	|| { scripts/packages.sh explain build; exit 1; }
compile = cmake --build "$(BUILD)" --parallel $(JOBS)

.PHONY: all install package portable demo test test-aarch64 soak fuzz lint bench clean
.NOTPARALLEL:

all:
	@$(call configure,OFF)
	@$(compile)

install: all
	@cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: all
	@cpack --config "$(BUILD)/CPackConfig.cmake"
	@cpack --config "$(BUILD)/CPackSourceConfig.cmake"

portable:
	@scripts/packages.sh install build
	@$(PYTHON) scripts/portable.py "$(BUILD)-portable" $(CMAKE_FLAGS)
	@cmake --build "$(BUILD)-portable" --parallel $(JOBS)
	@cpack --config "$(BUILD)-portable/CPackConfig.cmake" -G TGZ

demo:
	@scripts/packages.sh install build
	@command -v mpicc >/dev/null || scripts/packages.sh install demo || true
	@$(MAKE) all
	@scripts/demo.sh "$(BUILD)"

test:
	@scripts/packages.sh install build test
	@$(call configure,ON)
	@$(compile)
	@NESTPROF_SUITES="$(SUITES)" $(PYTHON) scripts/run_tests.py $(PYTEST_FLAGS)

test-aarch64:
	@scripts/packages.sh install build
	@$(MAKE) all
	@JOBS=$(JOBS) PYTHON="$(PYTHON)" scripts/test_aarch64.sh "$(BUILD)" "$(FORM)" $(PYTEST_FLAGS)

soak:
	@$(MAKE) test SUITES=commands PYTEST_FLAGS="--soak $(RUNS) --dist load $(PYTEST_FLAGS)"

fuzz:
	@scripts/packages.sh install build fuzz
	@cmake -S . -B "$(BUILD)-fuzz" --log-level=WARNING -DCMAKE_C_COMPILER=clang \
		-DNESTPROF_SANITIZE=ON -DNESTPROF_FUZZ=ON $(CMAKE_FLAGS)
	@cmake --build "$(BUILD)-fuzz" --parallel $(JOBS) --target fuzz fuzz-replay
	@scripts/fuzz.sh "$(BUILD)-fuzz" $(FUZZ_SECONDS) $(TARGETS)

lint:
	@scripts/packages.sh install build test lint
	@$(call configure,ON)
	@$(compile)
	@PYTHON="$(PYTHON)" scripts/lint.sh $(CHECKS)

bench:
	@scripts/packages.sh install build bench
	@$(MAKE) all
	@$(compile) --target generate_run
	@$(PYTHON) -m bench $(BENCH)

clean:
	rm -rf "$(BUILD)" "$(BUILD)-sanitize" "$(BUILD)-fuzz" "$(BUILD)-aarch64" "$(BUILD)-portable"
