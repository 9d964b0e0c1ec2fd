"""Compares streamtidy with clang-tidy on a compile database, in CPU time and peak memory.

The baseline is clang-tidy with one trivial check, on the database that streamtidy exports. Figures
are ratios from one run. No source file is changed: the edited file is a copy beside the original.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

BUILD = Path(__file__).resolve().parent.parent / "build"
BASELINE = [
    "clang-tidy-22",
    "--quiet",
    "--config={Checks: '-*,readability-delete-null-pointer'}",
    # Or it would stop early in a file that only nvcc accepts.
    "--extra-arg=-ferror-limit=0",
]

Entry = dict[str, Any]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(command: Sequence[str | Path]) -> Cost:
    """The CPU time of a process with its children, and the peak memory of the largest."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    # clang-tidy exits with 1 on a file that does not parse, which still counts.
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def total(costs: list[Cost]) -> Cost:
    return Cost(sum(c.seconds for c in costs), max(c.megabytes for c in costs))


def spread(files: list[str], count: int) -> list[str]:
    """At most `count` of them, evenly spaced."""
    count = min(count, len(files))
    return [files[(2 * part + 1) * len(files) // (2 * count)] for part in range(count)]


def show(
    name: str, ours: float, baseline: float, *, is_speedup: bool = True, unit: str = "s"
) -> None:
    ratio = f"{baseline / ours:.1f}x faster" if is_speedup else f"{ours / baseline:.2f}x"
    print(f"| {name} | {baseline:.2f} {unit} | {ours:.2f} {unit} | {ratio} |", flush=True)


def edit_costs(tool: list[str | Path], original: Path) -> list[float]:
    """The cost of checking the file after its first edit, and after the next."""
    with tempfile.NamedTemporaryFile(
        dir=original.parent, prefix="edited-", suffix=original.suffix
    ) as file:
        copy = Path(file.name)
        shutil.copyfile(original, copy)
        costs = []
        for _ in range(3):
            copy.write_bytes(copy.read_bytes() + b"\n// An edit.\n")
            costs.append(measure([*tool, copy]).seconds)
    return costs[1:]


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    tool: list[str | Path] = [arguments.build / "bin/streamtidy", "-p", arguments.database]
    tool += ["--allow-incomplete", "--quiet", f"--cache-dir={scratch / 'cache'}"]
    subprocess.run([*tool, f"--export-database={scratch}"], check=True)
    entries: list[Entry] = json.loads((scratch / "compile_commands.json").read_text())
    files = sorted({entry["file"] for entry in entries})
    sample = files[:: arguments.every]
    print(f"{len(files)} files; clang-tidy runs on {len(sample)}, and its time is scaled up\n")
    print("| Run | Baseline | streamtidy | Ratio |\n|---|---|---|---|")

    plugin = [f"--load={arguments.build / 'lib/streamtidy-plugin.so'}", "--checks=-*,stream-*"]
    costs, plugin_costs = {}, {}
    # In turns, so that a change in the machine's speed affects both.
    for file in sample:
        costs[file] = measure([*BASELINE, "-p", scratch, file])
        if file in spread(sample, arguments.plugin):
            plugin_costs[file] = measure([*BASELINE, *plugin, "-p", scratch, file])
    baseline = total(list(costs.values()))
    scaled = baseline.seconds * len(files) / len(sample)
    cold = measure(tool)
    show("Whole project, empty cache", cold.seconds, scaled)
    show("Whole project, nothing changed", measure(tool).seconds, scaled)

    if edited := spread(sample, arguments.edits):
        edits = [edit_costs(tool, Path(file)) for file in edited]
        typical = mean(costs[file].seconds for file in edited)
        show("One file, first edit", mean(e[0] for e in edits), typical)
        show("One file, later edits", mean(e[-1] for e in edits), typical)

    show("Peak memory of one job", cold.megabytes, baseline.megabytes, is_speedup=False, unit="MB")
    if plugin_costs:
        loaded = total(list(plugin_costs.values()))
        alone = total([costs[file] for file in plugin_costs])
        show("Plugin with all checks", loaded.seconds, alone.seconds, is_speedup=False)
    if arguments.whole_program:
        # It judges each file alone first, and that is what the cache now holds.
        linked = cold.seconds + measure([*tool, "--whole-program"]).seconds
        show("--whole-program against per file", linked, cold.seconds, is_speedup=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="folder with compile_commands.json")
    parser.add_argument("--build", type=Path, default=BUILD, help="streamtidy's build folder")
    parser.add_argument("--every", type=int, default=1, help="run clang-tidy on every Nth file")
    parser.add_argument("--edits", type=int, default=8, help="how many of those files to edit")
    parser.add_argument("--plugin", type=int, default=8, help="how many to give the plugin")
    parser.add_argument("--whole-program", action="store_true", help="measure that too")
    with tempfile.TemporaryDirectory() as scratch:
        run(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
