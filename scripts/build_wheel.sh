#!/usr/bin/env bash
# Builds the manylinux wheel and its index into dist/, with conda-forge's toolchain.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
folder=build-wheel

python3 -m venv "$folder/venv"
export PATH=$PWD/$folder/venv/bin:$PATH
pip install --quiet --disable-pip-version-check --upgrade pip auditwheel patchelf
rm -rf "$folder/unchecked" dist/streamtidy-*.whl dist/source-*.sha256
STREAMTIDY_TOOLCHAIN=conda pip wheel --verbose --no-deps --wheel-dir "$folder/unchecked" \
  --config-settings "build-dir=$folder" .
# This fails if the programs need more than that platform has.
auditwheel repair --plat "manylinux_2_17_$(uname -m)" --wheel-dir dist "$folder"/unchecked/*.whl
python3 scripts/prebuilt.py index dist/streamtidy-*.whl
