# Installs what is missing and calls CMake. The build itself is described in CMakeLists.txt.

PRESET ?= default
BUILD := $(if $(filter default,$(PRESET)),build,build-$(PRESET))
# .venv/cuda exists only on a machine that has no CUDA toolkit.
export PATH := $(CURDIR)/.venv/bin:$(PATH):$(CURDIR)/.venv/cuda/bin

.PHONY: all demo test lint format wheel clean configure
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD)

configure:
	@scripts/setup.sh $(if $(filter test lint format wheel,$(MAKECMDGOALS)),test,build)
	cmake --preset $(PRESET) -DPython_EXECUTABLE="$$(command -v python3)"

demo: configure
	cmake --build $(BUILD) --target streamtidy-tools
	cmake -S examples -B $(BUILD)/examples -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	$(BUILD)/bin/streamtidy -p $(BUILD)/examples

test: all
	python3 scripts/run_tests.py $(BUILD)

lint: all
	python3 scripts/run_tests.py $(BUILD) --only lint

format: configure
	python3 scripts/run_tests.py $(BUILD) --only format

wheel: configure
	python3 -m pip wheel --no-deps --wheel-dir dist .

clean:
	rm -rf $(BUILD) dist
