"""Compares streamtidy-clangd's CPU time from an edit to its diagnostics, with checks on and off.

Usage: editor.py SERVER FILE [FLAG...]
"""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "driver/Inputs"))
from lsp import Editor  # noqa: E402

EDITS = 10


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def seconds_per_edit(checks):
    server, source, *flags = sys.argv[1:]
    text = Path(source).read_text()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, Path(source).name)
        copy.write_text(text)
        Path(folder, ".clang-tidy").write_text(f"Checks: '{checks}'")
        flags.append(f"-I{Path(source).resolve().parent}")
        Path(folder, "compile_flags.txt").write_text("\n".join(flags))
        editor = Editor(server, copy)
        editor.type(text)
        start = cpu_seconds(editor.process)
        for edit in range(EDITS):
            editor.type(f"{text}\n// Edit {edit}.\n")
        seconds = (cpu_seconds(editor.process) - start) / EDITS
        editor.close()
    return seconds


off, on = seconds_per_edit("-stream-*"), seconds_per_edit("stream-*")
print(f"checks off {off:.3f} s, on {on:.3f} s: {on / off:.2f}x")
