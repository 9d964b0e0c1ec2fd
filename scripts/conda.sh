#!/usr/bin/env bash
# Installs LLVM 22 from conda-forge into a folder, without root. Does nothing when it is there.
#
#   conda.sh FOLDER wheel  what the wheel is built with
#   conda.sh FOLDER all    also what `make` and `make test` run, linked into FOLDER/tools
#
# It uses the micromamba, mamba or conda on PATH, or else py-rattler from PyPI.
set -euo pipefail
scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

fail() {
  echo "setup: $*" >&2
  exit 1
}

[[ $# == 2 && $2 =~ ^(wheel|all)$ ]] || fail "usage: conda.sh FOLDER wheel|all"
prefix=$(realpath -m -- "$1")
case $(uname -sm) in
  "Linux x86_64") platform=linux-64 ;;
  "Linux aarch64") platform=linux-aarch64 ;;
  *) fail "conda-forge's toolchain is used only on Linux, on x86_64 and aarch64" ;;
esac

# The sysroot decides how old a C library the wheel runs on.
packages=(clangdev=22.1 lld=22.1 "sysroot_$platform=2.17" zlib zstd-static)
tools=()
if [[ $2 == all ]]; then
  packages+=(actionlint ccache cmake gmock gtest lit=22.1 ninja pip python=3.12)
  tools=(actionlint ccache clang-22 clang++-22 clang-format-22 clang-tidy-22 cmake ctest lit ninja
    python3)
fi

record=$prefix/installed.txt
[[ -f $record && -z $(printf '%s\n' "${packages[@]}" | grep -vxFf "$record") ]] && exit
[[ ! -e $prefix || -d $prefix/conda-meta || -z $(ls -A "$prefix") ]] ||
  fail "$prefix holds something other than a toolchain"

install_with_rattler() {
  local python=${PYTHON:-python3}
  if ! "$python" -c 'import rattler' 2>/dev/null; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    local pip=("$scratch/venv/bin/python3" -m pip)
    # Debian's Python has no venv without a further package, but may have pip.
    "$python" -m venv "$scratch/venv" >/dev/null 2>&1 || pip=("$python" -m pip)
    "${pip[@]}" install --quiet --disable-pip-version-check --only-binary :all: \
      --target "$scratch/packages" 'py-rattler>=0.9' ||
      fail "LLVM 22 comes from conda-forge here, which needs micromamba, mamba or conda on PATH," \
        "or Python 3.9 with pip and access to PyPI"
    export PYTHONPATH=$scratch/packages
  fi
  "$python" "$scripts/conda_install.py" "$prefix" "${packages[@]}"
}

echo "setup: installing LLVM 22 from conda-forge into $prefix (3 GB)" >&2
rm -rf "$prefix"
# What is left of a failed installation must not pass for a toolchain.
if client=$(type -P micromamba || type -P mamba || type -P conda); then
  # pip's build isolation, which works through PYTHONPATH, would hide conda's own modules from it.
  env -u PYTHONPATH "$client" create --quiet --yes --prefix "$prefix" --override-channels \
    --channel conda-forge "${packages[@]}"
else
  (install_with_rattler)
fi >&2 || {
  rm -rf "$prefix"
  fail "could not install from conda-forge: ${packages[*]}"
}

# Only these go on PATH: the linker in bin/ would break the machine's own g++ and nvcc.
mkdir "$prefix/tools"
for tool in ${tools[@]+"${tools[@]}"}; do
  ln -s "../bin/$tool" "$prefix/tools/"
done
printf '%s\n' "${packages[@]}" >"$record"
