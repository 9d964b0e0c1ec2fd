"""Runs the lit suite, ctest and the linters on a finished build, and adds up their results."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import changes
import tidy

ROOT = Path(__file__).resolve().parent.parent
HAS_CONDA_TOOLCHAIN = (ROOT / ".toolchain").is_dir()
LIT = shutil.which("lit", path=f"{ROOT}/.toolchain/tools:/usr/lib/llvm-22/bin") or "lit"
JOBS = len(os.sched_getaffinity(0))
HARNESS = "test/validation/harness/"
VALIDATE = "test/validation/validate/"

Tally = Counter[str]
Command = Sequence[str | Path]
# The paths that a quick run is for, or None in a full one.
Changed = list[str] | None


def sources(*patterns: str) -> list[str]:
    """The matching files under the folders that hold our code."""
    folders = ("checker", "runtime", "scripts", "test")
    paths = (p for f in folders for pattern in patterns for p in (ROOT / f).rglob(pattern))
    found = (path.relative_to(ROOT) for path in paths)
    return sorted(str(p) for p in found if not any(d.startswith("build") for d in p.parent.parts))


def formatted_sources() -> list[str]:
    """Leaves out the inputs of lit tests, whose lines and columns are part of the test."""
    return [
        path
        for path in sources("*.h", "*.hpp", "*.cpp", "*.cu")
        if not path.startswith("test/") or path.startswith(("test/unit/", "test/fuzz/", HARNESS))
    ]


def run_suite(command: Callable[[Path], Command]) -> Tally:
    """Runs a test runner that writes JUnit XML to the path that it is given."""
    tally: Tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "junit.xml")
        status = subprocess.call(command(report))
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
            if case.find("failure") is not None:
                tally["failed"] += 1
            else:
                tally["passed" if case.find("skipped") is None else "skipped"] += 1
    if not tally["failed"] and (status != 0 or not tally["passed"]):
        tally["failed"] += 1
    return tally


def run_quietly(command: Command) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"FAILED: {command[0]}\n{result.stdout}{result.stderr}", flush=True)
    return result.returncode == 0


def run_linters(commands: list[Command]) -> Tally:
    """Each command counts as one test."""
    with ThreadPoolExecutor(JOBS) as pool:
        return Counter("passed" if ok else "failed" for ok in pool.map(run_quietly, commands))


def lit(build: Path, changed: Changed = None) -> Tally:
    names = [""] if changed is None else changes.lit_tests(changed)
    tests = [build / "test" / name for name in names]
    return run_suite(lambda report: [LIT, "-sv", f"--xunit-xml-output={report}", *tests])


def ctest(build: Path, changed: Changed = None) -> Tally:
    options = ["--output-on-failure", "--progress", f"-j{JOBS}", "--test-dir", str(build)]
    if changed is not None and not any(path.startswith("runtime/") for path in changed):
        options += ["--exclude-regex", "^runtime[.]"]
    return run_suite(lambda report: ["ctest", *options, "--output-junit", report])


def sanitize(build: Path, _: Changed = None) -> Tally:
    """The runtime's tests on the simulator, under ASan and UBSan, then TSan. GCC has all three."""
    toolchain = ["-DCMAKE_CXX_COMPILER=g++"]
    if HAS_CONDA_TOOLCHAIN:  # Its GoogleTest needs its own, newer libstdc++.
        toolchain = ["-DCMAKE_CXX_COMPILER=clang++-22", f"-DCMAKE_PREFIX_PATH={ROOT}/.toolchain"]
    tally: Tally = Counter()
    for name, sanitizers in (("sanitized-runtime", "ON"), ("thread-sanitized-runtime", "thread")):
        folder = build / name
        configure: Command = [
            *("cmake", "-S", ROOT / "runtime", "-B", folder, "-GNinja"),
            *("-DCMAKE_CXX_FLAGS_RELEASE=-O0", f"-DSTREAMTIDY_RT_SANITIZE={sanitizers}"),
            *toolchain,
        ]
        is_built = run_quietly(configure) and run_quietly(["cmake", "--build", folder])
        tally += ctest(folder) if is_built else Counter(failed=1)
    return tally


def run_clang_tidy(build: Path, changed: Changed) -> Tally:
    """Each file counts as one test. A changed header is checked through the source of its name."""
    files = {ROOT / path for path in sources("*.cpp")}
    if changed is not None:
        files &= {(ROOT / path).with_suffix(".cpp") for path in changed}
    tally: Tally = Counter()
    with ThreadPoolExecutor(JOBS) as pool:
        for results in pool.map(tidy.check, tidy.batches(build, files)):
            print(*results, sep="", end="", flush=True)
            tally.update("failed" if complaints else "passed" for complaints in results)
    return tally


def lint(build: Path, changed: Changed = None) -> Tally:
    typed = [path for path in sources("*.py") if path.startswith(("scripts/", VALIDATE))]
    commands: list[Command] = [
        ["clang-format-22", "--dry-run", "--Werror", *formatted_sources()],
        ["ruff", "check", "--no-cache", "."],
        ["ruff", "format", "--no-cache", "--check", *sources("*.py")],
        ["mypy", f"--cache-dir={build / 'mypy'}", *typed],
    ]
    return run_linters(commands) + run_clang_tidy(build, changed)


def reformat(*_: object) -> Tally:
    return run_linters(
        [
            ["clang-format-22", "-i", *formatted_sources()],
            ["ruff", "format", "--no-cache", *sources("*.py")],
        ]
    )


def main() -> int:
    steps: dict[str, Callable[[Path, Changed], Tally]]
    steps = {"lit": lit, "ctest": ctest, "sanitize": sanitize, "lint": lint, "format": reformat}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", choices=steps, action="append")
    parser.add_argument("--quick", action="store_true", help="run only what the change needs")
    parser.add_argument("--base", help="the revision that the change started from")
    arguments = parser.parse_args()

    changed = changes.changed_paths(arguments.base) if arguments.quick else None
    names = ["lit", "ctest", "sanitize", "lint"]
    if changed is not None:
        names.remove("sanitize")
        print(f"== {len(changed)} changed files; lit runs", *changes.lit_tests(changed))

    total: Tally = Counter()
    for name in arguments.only or names:
        print(f"== {name}", flush=True)
        start = time.monotonic()
        tally = steps[name](arguments.build.resolve(), changed)
        print(f"== {name}: {tally['failed']} failures in {time.monotonic() - start:.0f} s")
        total += tally
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
