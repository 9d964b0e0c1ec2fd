"""Runs clang-tidy on our own sources.

Most of a run goes to the headers, so files of one folder with equal flags are first checked as one
text. Only if that fails, which two static functions of one name can cause, is each checked alone.
"""

import json
import shlex
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

TIDY = ["clang-tidy-22", "--quiet"]
BATCH_SIZE = 8


class Batch(NamedTuple):
    files: list[Path]
    directory: str
    command: tuple[str, ...]


def batches(build: Path, files: set[Path]) -> list[Batch]:
    """Holds each of the files once for each command that compiles it."""
    groups = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if (file := Path(entry["file"])) in files:
            words = shlex.split(entry["command"])
            groups[file.parent, entry["directory"], tuple(words[: words.index("-o")])].append(file)
    found = [
        Batch(group[start : start + BATCH_SIZE], directory, command)
        for (_, directory, command), group in groups.items()
        for start in range(0, len(group), BATCH_SIZE)
    ]
    return sorted(found, key=lambda batch: -len(batch.files))


def run(batch: Batch, source: Path) -> str:
    """Returns the complaints."""
    folder = batch.files[0].parent
    config = next(p / ".clang-tidy" for p in batch.files[0].parents if (p / ".clang-tidy").exists())
    words = [*batch.command, "-iquote", str(folder), "-c", str(source)]
    entry = {"directory": batch.directory, "file": str(source), "arguments": words}
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps([entry]))
        command = [*TIDY, f"--config-file={config}", "-p", database, str(source)]
        result = subprocess.run(command, capture_output=True, text=True)
    return f"FAILED: {source}\n{result.stdout}{result.stderr}" if result.returncode else ""


def check(batch: Batch) -> list[str]:
    """Returns the complaints about each file, which are empty for a clean one."""
    if len(batch.files) > 1:
        with tempfile.NamedTemporaryFile(suffix=".cpp") as joined:
            joined.write(b"\n".join(file.read_bytes() for file in batch.files))
            joined.flush()
            if not run(batch, Path(joined.name)):
                return [""] * len(batch.files)
    return [run(batch, file) for file in batch.files]
