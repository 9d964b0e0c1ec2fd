"""Puts mistakes into the runtime, and checks that the checker and the runtime's tests find each.

The checker sees one mistake at a time. The tests are compiled once, from a copy that holds all the
mistakes, each behind a test of the variable MUTANT.
"""

import re
import shutil
import subprocess
import tomllib
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..tools import HARNESS, RUNTIME, TIMEOUT, Finding, ToolError, Tools
from .clean import library_sources

HEADERS = "streamtidy/rt"
MOST_CPU_SECONDS = 15  # For one mutant.
INCLUDES = "#include <cassert>\n#include <vector>\n"  # What mutants use.
SWITCH = """#include <cstdlib>
#include <cstring>
inline bool isMutant(const char *name) {
  static const char *const chosen = std::getenv("MUTANT");
  return chosen != nullptr && std::strcmp(chosen, name) == 0;
}
"""


@dataclass(frozen=True)
class Mutant:
    name: str
    check: str
    file: str
    old: str
    new: str
    test: str  # A GoogleTest filter.
    client: str = ""

    def span(self) -> tuple[int, int]:
        pattern = r"(?<![\w.>])" + r"\s+".join(map(re.escape, self.old.split()))
        places = [match.span() for match in re.finditer(pattern, original(self.file))]
        if len(places) != 1:
            raise ToolError(f"mutant {self.name} applies to {len(places)} places in {self.file}")
        return places[0]


@cache
def original(file: str) -> str:
    return (RUNTIME / "include" / HEADERS / file).read_text()


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("judge", choices=["checker", "tests"])
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--list", type=Path, default=Path(__file__).with_suffix(".toml"))


def copy_headers(tools: Tools, changed: dict[str, str]) -> Path:
    folder = tools.scratch / "include"
    shutil.copytree(RUNTIME / "include", folder, dirs_exist_ok=True)
    for file, text in changed.items():
        (folder / HEADERS / file).write_text(text)
    return folder


def findings_with(tools: Tools, mutant: Mutant) -> list[Finding]:
    text, (start, end) = original(mutant.file), mutant.span()
    headers = copy_headers(tools, {mutant.file: f"{text[:start]}{{{mutant.new}}}{text[end:]}"})
    source = tools.scratch / "client.cpp"
    client = f'#include "{HARNESS}/clients/{mutant.client}.cpp"\n' if mutant.client else ""
    source.write_text(f"{INCLUDES}{client}#include <{HEADERS}/{mutant.file}>\n")
    try:
        return tools.check([source], [f"-I{headers}"], True, MOST_CPU_SECONDS).findings
    except ToolError as error:
        print(error)
        return []


def reported(tools: Tools, mutants: list[Mutant]) -> Iterator[bool]:
    """A finding that the unchanged runtime also gets does not count."""
    unchanged = tools.check(library_sources(tools), [f"-I{RUNTIME}/include"], True)
    known = {finding.text for finding in unchanged.findings}
    return (
        any(
            finding.check == f"stream-{mutant.check}" and finding.text not in known
            for finding in findings_with(tools, mutant)
        )
        for mutant in mutants
    )


def with_switches(text: str, mutants: list[Mutant]) -> str:
    insertions = []
    for mutant in mutants:
        start, end = mutant.span()
        insertions.append(
            (start, -end, f'{{ if (isMutant("{mutant.name}")) {{{mutant.new}}} else {{')
        )
        insertions.append((end, 0, "}}"))
    for position, _, addition in sorted(insertions, reverse=True):
        text = text[:position] + addition + text[position:]
    return text


def build_tests(tools: Tools, mutants: list[Mutant]) -> Path:
    by_file = defaultdict(list)
    for mutant in mutants:
        by_file[mutant.file].append(mutant)
    changed = {file: with_switches(original(file), group) for file, group in by_file.items()}
    source, program = tools.scratch / "tests.cpp", tools.scratch / "tests"
    parts = [RUNTIME / f"tests/{part}_test.cpp" for part in ("bridge", "core", "graph", "sim")]
    source.write_text(INCLUDES + SWITCH + "".join(f'#include "{part}"\n' for part in parts))
    compiled = source.with_suffix(".o")
    tools.compile(f"-I{copy_headers(tools, changed)}", "-fPIC", "-c", source, "-o", compiled)
    tools.link(program, compiled, "-lgtest_main", "-lgtest")
    return program


def killed(tools: Tools, mutants: list[Mutant]) -> Iterator[bool]:
    program = build_tests(tools, mutants)

    def passes(tests: str, mutant: str) -> bool:
        command = [str(program), f"--gtest_filter={tests}"]
        done = subprocess.run(command, env={"MUTANT": mutant}, capture_output=True, timeout=TIMEOUT)
        return done.returncode == 0

    if not passes("*", ""):
        raise ToolError(f"{program} fails with no mutant")
    return (not passes(mutant.test, mutant.name) for mutant in mutants)


def main(options: Namespace, tools: Tools) -> bool:
    table = tomllib.loads(options.list.read_text())
    if unknown := set(options.only or []) - set(table):
        raise ToolError(f"{options.list} has no mutant {min(unknown)}")
    mutants = [Mutant(name, **table[name]) for name in options.only or table]
    for mutant in mutants:
        mutant.span()
    results = (reported if options.judge == "checker" else killed)(tools, mutants)
    found = []
    for mutant, is_found in zip(mutants, results, strict=True):
        verdict = "found" if is_found else "SURVIVED"
        print(f"{verdict:9}{mutant.name:46}stream-{mutant.check}", flush=True)
        found += [mutant.check] * is_found
    print(f"Found {len(found)} of {len(mutants)} mutants, of {len(set(found))} checks.")
    return len(found) == len(mutants)
