"""Times streamtidy-clangd from an edit to clangd's diagnostics and to ours, against checks off.

Usage: editor.py SERVER FILE [FLAG...]
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "driver/Inputs"))
from lsp import Editor  # noqa: E402

EDITS = 10


def cpu_seconds(process, of_children=False):
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    user, system = fields[15:17] if of_children else fields[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def wait_until_idle(process):
    """After a file is opened, clangd indexes the standard library in the background."""
    before = None
    while before != (before := cpu_seconds(process)):
        time.sleep(1)


def time_edit(editor, edited):
    """The seconds until the first diagnostics, and until the last."""
    start = time.perf_counter()
    editor.change(edited)
    _, is_pending = editor.published()
    first = time.perf_counter() - start
    while is_pending:
        _, is_pending = editor.published()
    return first, time.perf_counter() - start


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
    checks_start = cpu_seconds(editors[1].process, of_children=True)
    # In turns, so that a change in the machine's speed affects both.
    times = [
        [time_edit(editor, f"{text}\n// Edit {edit}.\n") for editor in editors]
        for edit in range(EDITS)
    ]
    wait_until_idle(editors[1].process)
    cpu_alone, cpu_first = (
        (cpu_seconds(editor.process) - start) / EDITS
        for editor, start in zip(editors, starts, strict=True)
    )
    cpu_later = (cpu_seconds(editors[1].process, of_children=True) - checks_start) / EDITS
    for editor in editors:
        editor.close()
alone = median(off[0] for off, _ in times)
first = median(on[0] for _, on in times)
later = median(on[1] - on[0] for _, on in times)
print("| Time | clangd alone | With checks | Ratio | Ours follow after |\n|---|---|---|---|---|")
for kind, off, on, ours in ("CPU", cpu_alone, cpu_first, cpu_later), ("Wall", alone, first, later):
    print(f"| {kind} | {off:.3f} s | {on:.3f} s | {on / off:.2f}x | {ours:.3f} s |")
