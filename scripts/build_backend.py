"""What pip runs to install this checkout, also for pre-commit.

It takes a wheel that is already built if there is one. Otherwise scikit-build-core builds one, with
the machine's LLVM 22, or with conda-forge's where the machine has none.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import prebuilt
from scikit_build_core import build

build_sdist = build.build_sdist
get_requires_for_build_sdist = build.get_requires_for_build_sdist
prepare_metadata_for_build_wheel = build.prepare_metadata_for_build_wheel


def needs_conda(settings: dict[str, Any]) -> bool:
    if choice := os.environ.get("STREAMTIDY_TOOLCHAIN"):
        if choice not in ("conda", "system"):
            sys.exit(f"streamtidy: error: STREAMTIDY_TOOLCHAIN is '{choice}', not conda or system")
        return choice == "conda"
    given = [*os.environ, *settings, *map(os.environ.get, ("CMAKE_ARGS", "SKBUILD_CMAKE_DEFINE"))]
    if any("LLVM_DIR" in text for text in given if text):
        return False
    compiler = shutil.which("clang++-22")
    header = "include/clang-tidy/ClangTidyCheck.h"
    return not compiler or not (Path(compiler).resolve().parent.parent / header).exists()


def install_toolchain() -> Path:
    """Shares that of `make`. One made here has another name, or `make` would switch to it."""
    prefix = prebuilt.ROOT / ".toolchain"
    if not prefix.exists():
        prefix = prebuilt.ROOT / ".cache/wheel-toolchain"
    command = [f"{prebuilt.ROOT}/scripts/conda.sh", str(prefix), "wheel"]
    if status := subprocess.call(command, env={**os.environ, "PYTHON": sys.executable}):
        sys.exit(status)
    return prefix


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    has_client = any(map(shutil.which, ("micromamba", "mamba", "conda")))
    client = ["py-rattler>=0.9"] if needs_conda(config_settings or {}) and not has_client else []
    return [*build.get_requires_for_build_wheel(config_settings), *client]


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    settings = dict(config_settings or {})
    # Whoever gives settings wants a build.
    if not settings and (name := prebuilt.fetch(Path(wheel_directory))):
        return name
    # The build runs pip too, which would look for other packages' backends in this folder.
    for name in [name for name in os.environ if "_BACKEND_PATH" in name]:
        del os.environ[name]
    if needs_conda(settings):
        prefix = install_toolchain()
        os.environ.update(CC=f"{prefix}/bin/clang-22", CXX=f"{prefix}/bin/clang++-22")
        settings["cmake.define.CMAKE_PREFIX_PATH"] = str(prefix)
    return str(build.build_wheel(wheel_directory, settings, metadata_directory))
