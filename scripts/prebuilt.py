"""Finds a wheel that is already built: the one that the user names, or a release's.

A release holds, beside each wheel, an index: a line of `sha256sum` for that wheel, in a file named
after the sources that it was built from. So only a checkout with those very sources finds it.

  prebuilt.py fetch FOLDER  puts the wheel there; exits with 3 if there is none
  prebuilt.py index WHEEL   writes the index beside the wheel
  prebuilt.py digest        prints the digest of the sources
"""

from __future__ import annotations

import hashlib
import os
import platform
import re
import subprocess
import sys
import zipfile
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ["CMakeLists.txt", "pyproject.toml", "checker/**/*", "cmake/**/*", "docs/checks/*"]
WHEEL_NAME = re.compile(r"streamtidy-[\w.+-]+\.whl")
NO_WHEEL = 3


def version() -> str:
    text = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
    return str(re.findall(r"project\(streamtidy VERSION ([0-9.]+)", text)[0])


def source_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(p for pattern in SOURCES for p in ROOT.glob(pattern) if p.is_file()):
        digest.update(os.fsencode(path.relative_to(ROOT)) + b"\0" + path.read_bytes() + b"\0")
    return digest.hexdigest()[:16]


def index_name() -> str:
    return f"source-{source_digest()}-{platform.machine()}.sha256"


def read(location: str) -> bytes:
    if "://" not in location:
        return Path(location).read_bytes()
    with urlopen(location, timeout=30) as response:
        return bytes(response.read())


def repository() -> str | None:
    """The web address of the repository that this checkout came from."""
    url = os.environ.get("STREAMTIDY_REPOSITORY", "")
    if not url and (ROOT / ".git").exists():
        command = ["git", "-C", str(ROOT), "config", "remote.origin.url"]
        url = subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        return None
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}{parts.path.rstrip('/').removesuffix('.git')}"


def named_wheel(location: str) -> tuple[str, bytes]:
    name = Path(unquote(urlsplit(location).path) if "://" in location else location).name
    if not WHEEL_NAME.fullmatch(name):
        sys.exit(f"streamtidy: error: STREAMTIDY_WHEEL: '{name}' is not the name of its wheel")
    try:
        content = read(location)
    except (OSError, HTTPException, ValueError) as error:
        sys.exit(f"streamtidy: error: STREAMTIDY_WHEEL: cannot read '{name}': {error}")
    if not zipfile.is_zipfile(BytesIO(content)):
        sys.exit(f"streamtidy: error: STREAMTIDY_WHEEL: '{name}' is not a wheel")
    return name, content


def released_wheel() -> tuple[str, bytes] | None:
    if not (home := repository()):
        return None
    release = f"{home}/releases/download/v{version()}"
    try:
        checksum, name = read(f"{release}/{index_name()}").decode().split()
        if not WHEEL_NAME.fullmatch(name):
            raise ValueError("its index names no wheel")
        content = read(f"{release}/{name}")
        if hashlib.sha256(content).hexdigest() != checksum:
            raise ValueError(f"{name} does not match its checksum")
    except (OSError, HTTPException, ValueError) as error:
        print(f"streamtidy: no wheel of these sources at {release}: {error}", file=sys.stderr)
        return None
    return name, content


def fetch(folder: Path) -> str | None:
    """Returns the wheel's name. A named one that cannot be read is an error, not a slow build."""
    location = os.environ.get("STREAMTIDY_WHEEL")
    if not (wheel := named_wheel(location) if location else released_wheel()):
        return None
    name, content = wheel
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return name


def write_index(wheel: Path) -> None:
    line = f"{hashlib.sha256(wheel.read_bytes()).hexdigest()}  {wheel.name}\n"
    wheel.with_name(index_name()).write_text(line)


def main(command: str = "", *paths: str) -> int:
    if command == "fetch" and len(paths) == 1:
        return 0 if fetch(Path(paths[0])) else NO_WHEEL
    if command == "index" and len(paths) == 1:
        write_index(Path(paths[0]))
    elif command == "digest" and not paths:
        print(source_digest())
    else:
        sys.exit(__doc__)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
