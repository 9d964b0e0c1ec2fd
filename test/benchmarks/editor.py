"""Compares streamtidy-clangd's CPU time from an edit to its diagnostics, with checks on and off.

Usage: editor.py SERVER FILE [FLAG...]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "driver/Inputs"))
from lsp import Editor  # noqa: E402

EDITS = 20


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def wait_until_idle(process):
    """After a file is opened, clangd indexes the standard library in the background."""
    before = None
    while before != (before := cpu_seconds(process)):
        time.sleep(1)


def open_copy(folder, checks):
    folder.mkdir()
    copy = folder / source.name
    copy.write_text(text)
    (folder / ".clang-tidy").write_text(f"Checks: '{checks}'")
    (folder / "compile_flags.txt").write_text("\n".join([*flags, f"-I{source.parent}"]))
    editor = Editor(server, copy)
    editor.type(text)
    wait_until_idle(editor.process)
    return editor


server, name, *flags = sys.argv[1:]
source = Path(name).resolve()
text = source.read_text()
with tempfile.TemporaryDirectory() as scratch:
    editors = [
        open_copy(Path(scratch, "off"), "-stream-*"),
        open_copy(Path(scratch, "on"), "stream-*"),
    ]
    starts = [cpu_seconds(editor.process) for editor in editors]
    # In turns, so that a change in the machine's speed affects both.
    for edit in range(EDITS):
        for editor in editors:
            editor.type(f"{text}\n// Edit {edit}.\n")
    off, on = (
        (cpu_seconds(editor.process) - start) / EDITS
        for editor, start in zip(editors, starts, strict=True)
    )
    for editor in editors:
        editor.close()
print(f"checks off {off:.3f} s, on {on:.3f} s: {on / off:.2f}x")
