#!/usr/bin/env bash
# Builds the plugin for one clang-tidy, against the LLVM that it belongs to, and prints its path.
#
#   build_plugin.sh CLANG_TIDY [CMAKE_OPTION...]
set -euo pipefail

fail() {
  echo "plugin: $*" >&2
  exit 1
}

program=$(type -P "${1:-}") || fail "there is no program '${1:-}'; name one with CLANG_TIDY"
shift
prefix=$(dirname "$(dirname "$(realpath "$program")")")
version=$("$program" --version | sed -nE 's/.*LLVM version ([0-9]+).*/\1/p')
[[ $version =~ ^(19|20|21|22)$ ]] ||
  fail "$program is of LLVM ${version:-unknown}, and the plugin needs 19 to 22"
[[ -f $prefix/include/clang-tidy/ClangTidyCheck.h && -x $prefix/bin/llvm-config ]] ||
  fail "$prefix lacks the development files; install libclang-$version-dev and" \
    "llvm-$version-dev with apt, or clangdev=$version with conda"

cd "$(dirname "${BASH_SOURCE[0]}")/.."
folder=build-plugin-$version
options=(-DCMAKE_BUILD_TYPE=Release -DSTREAMTIDY_PLUGIN_ONLY=ON "-DCMAKE_PREFIX_PATH=$prefix"
  "-DLLVM_DIR=$("$prefix/bin/llvm-config" --cmakedir)")
[[ ! -x $prefix/bin/clang++ ]] ||
  options+=("-DCMAKE_C_COMPILER=$prefix/bin/clang" "-DCMAKE_CXX_COMPILER=$prefix/bin/clang++")
! type -P ccache >/dev/null || options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
cmake -B "$folder" "${options[@]}" "$@" >&2
cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
echo "$PWD/$folder/lib/streamtidy-plugin.so"
