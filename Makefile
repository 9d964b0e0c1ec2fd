# Installs what is missing and calls CMake. The build itself is described in CMakeLists.txt.

PRESET ?= default
BUILD := $(if $(filter default,$(PRESET)),build,build-$(PRESET))
CLANG_TIDY ?= clang-tidy
# .toolchain exists only where LLVM comes from conda-forge, and .venv/cuda where there is no toolkit.
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.toolchain/tools:$(PATH):$(CURDIR)/.venv/cuda/bin
# With its default shell, make would look for programs on the PATH that it was started with.
SHELL := bash
# By its bare name, a second run would find conda's under another path, and then drop the preset.
COMPILERS = -DCMAKE_C_COMPILER="$$(command -v clang-22)" -DCMAKE_CXX_COMPILER="$$(command -v clang++-22)"

.PHONY: all demo check test lint format wheel plugin test-plugin clean configure
.NOTPARALLEL:

all: configure
	cmake --build $(BUILD)

configure:
	@scripts/setup.sh $(if $(filter check test lint format test-plugin,$(MAKECMDGOALS)),test,build)
	cmake --preset $(PRESET) -DPython_EXECUTABLE="$$(command -v python3)" \
	  -DCMAKE_PREFIX_PATH="$(CURDIR)/.toolchain" $(if $(filter default,$(PRESET)),$(COMPILERS))

demo: configure
	cmake --build $(BUILD) --target streamtidy-tools
	cmake -S examples -B $(BUILD)/examples -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
	$(BUILD)/bin/streamtidy -p $(BUILD)/examples

check: all
	python3 scripts/run_tests.py $(BUILD) --quick $(if $(BASE),--base=$(BASE))

test: all
	python3 scripts/run_tests.py $(BUILD)

lint: all
	python3 scripts/run_tests.py $(BUILD) --only lint

format: configure
	python3 scripts/run_tests.py $(BUILD) --only format

wheel:
	scripts/build_wheel.sh

plugin:
	@scripts/build_plugin.sh $(CLANG_TIDY)

test-plugin: configure
	cmake --build $(BUILD) --target streamtidy-tools
	plugin=$$(scripts/build_plugin.sh $(CLANG_TIDY)) && \
	  python3 scripts/compare_plugin.py $(BUILD) $(CLANG_TIDY) "$$plugin"

clean:
	rm -rf $(BUILD) build-wheel build-plugin-* dist
