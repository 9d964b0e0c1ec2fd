"""Checks that the runtime, read from its bodies, passes every check in strict mode."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..tools import HARNESS, RUNTIME, Tools

CHECK_COUNT = 8
# A NOLINT that names only other tools' checks does not touch ours.
SUPPRESSION = re.compile(r"NOLINT(NEXTLINE|BEGIN)?(?![A-Z(])|NOLINT\w*\([^)]*(stream-|\*)")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("part", choices=["library", "python"])
    parser.add_argument("--flags", default="", help="where nanobind and Python.h are, as flags")


def library_sources(tools: Tools) -> list[Path]:
    """The headers alone, and clients that instantiate their templates."""
    everything = tools.scratch / "everything.cpp"
    everything.write_text("#include <streamtidy/rt.hpp>\n")
    return [everything, *sorted(HARNESS.glob("clients/*.cpp"))]


def suppressions() -> list[Path]:
    sources = [*RUNTIME.glob("include/**/*.hpp"), *RUNTIME.glob("python/*pp")]
    return [path for path in sources if SUPPRESSION.search(path.read_text())]


def main(options: Namespace, tools: Tools) -> bool:
    # Models stand in for the runtime only where it is a system header, which -I rules out.
    flags = [f"-I{RUNTIME}/include"]
    if options.part == "python":
        files = sorted(RUNTIME.glob("python/*.cpp"))
        flags += shlex.split(options.flags)
    else:
        files = library_sources(tools)
    analysis = tools.check(files, flags, True)
    problems = [str(finding) for finding in analysis.findings]
    problems += (f"spent a budget on {name}" for name in analysis.spent_budgets)
    problems += (f"{path} suppresses a check" for path in suppressions())
    if (enabled := len(tools.checks())) != CHECK_COUNT:
        problems.append(f"{enabled} checks ran, not {CHECK_COUNT}")
    print(*problems, f"{len(problems)} problems in {len(files)} files", sep="\n")
    print(f"{analysis.steps} steps")
    return not problems
