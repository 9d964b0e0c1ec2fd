"""Runs the command once on all labelled cases in a folder, and compares it with the labels.

usage: score.py FOLDER -- COMMAND... -- COMPILER-FLAGS...
"""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

CASE = re.compile(r"\.(bug|ok)\.(c|cpp|cu)$")
PYTHON_CASE = re.compile(r"\.(bug|ok)\.pyx?$")
EXPECT = re.compile(r"(?://|#)\s*EXPECT:\s*([\w-]+)")
WARNING = re.compile(r"^(.+?):(\d+):\d+: warning: .*\[(stream-[\w-]+)\]$", re.M)
INCOMPLETE = re.compile(r"error: (.+) was not fully analysed")
# A case is skipped on a machine that lacks its library.
MISSING_LIBRARY = re.compile(
    r"^(.+?):\d+:\d+: .*'(?:cublas|cudnn|cufft|curand|cusolver|cusparse|nccl|Python|pybind11)"
    r".*' file not found",
    re.M,
)

Mark = tuple[int, str]  # line, check


def labels(case: Path) -> set[Mark]:
    lines = enumerate(case.read_text().splitlines(), 1)
    return {(number, check) for number, line in lines for check in EXPECT.findall(line)}


def disagreements(case: Path, reported: set[Mark]) -> list[str]:
    expected = labels(case)
    expected |= {mark for mark in reported if (mark[0], "any") in expected}
    problems = [f"{case}:{line}: unexpected {check}" for line, check in sorted(reported - expected)]
    if ".bug." in case.name and not expected & reported:
        problems.append(f"{case}: missed")
    return problems


def main() -> int:
    folder, _, *words = sys.argv[1:]
    split = words.index("--")
    paths = sorted(Path(folder).resolve().rglob("*"))
    cases = [path for path in paths if CASE.search(path.name) or PYTHON_CASE.search(path.name)]
    run = subprocess.run([*words[:split], *cases, *words[split:]], capture_output=True, text=True)

    reported: dict[Path, set[Mark]] = defaultdict(set)
    for file, line, check in WARNING.findall(run.stdout):
        reported[Path(file)].add((int(line), check))
    skipped = {Path(file) for file in MISSING_LIBRARY.findall(run.stdout)}
    incomplete = {Path(file) for file in INCOMPLETE.findall(run.stderr)}

    problems = [f"{case}: not analysed" for case in sorted(incomplete - skipped)]
    if run.returncode != 0 and not incomplete:
        problems.append(f"the command exits with {run.returncode}:\n{run.stderr}")
    for case in cases:
        if case not in skipped:
            problems += disagreements(case, reported[case])
    summary = f"{len(cases)} cases, {len(skipped)} skipped, {len(problems)} problems"
    print(*problems, summary, sep="\n")
    return 1 if problems or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
