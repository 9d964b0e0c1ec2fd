"""Gives the analysis huge, deep and broken sources, and measures how its cost grows."""

import os
import re
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from .differential.generate import generate
from .differential.program import translation_unit
from .tools import HARNESS, TIMEOUT, Analysis, ToolError, Tools, Words, limit_cpu, parse_analysis

MOST_GROWTH = 12  # For ten times the input.
MOST_CPU_SECONDS = 30  # Ends a run that hangs.

HEAD = """#include <cuda.h>
static CUstream make() { CUstream s; cuStreamCreate(&s, CU_STREAM_NON_BLOCKING); return s; }
static void fill(CUdeviceptr p, CUstream s) { cuMemsetD8Async(p, 0, 4, s); }
static void follow(CUstream later, CUstream earlier, CUevent e) {
  cuEventRecord(e, earlier);
  cuStreamWaitEvent(later, e, 0);
}
"""
PARAMETERS = "CUdeviceptr p, CUstream a, CUstream b, CUevent e, const int *x"
ARGUMENTS = "p, a, b, e, x"
HANDOVER = "fill(p, a); follow(b, a, e); fill(p, b); follow(a, b, e);"


def repeat(size: int, line: Callable[[int], str]) -> str:
    return "".join(f"{line(index)}\n" for index in range(size))


def entry(body: str, helpers: str = "") -> str:
    """A file whose only race comes after `body`, so that giving up early shows as a miss."""
    start = "void run(CUdeviceptr p, CUdeviceptr q, CUevent e, const int *x) {\n"
    start += "CUstream a = make(), b = make();\n"
    return f"{HEAD}{helpers}{start}{body}fill(q, a);\nfill(q, b);\n}}\n"


def long_function(size: int) -> str:
    lines = HANDOVER.split("; ")
    return entry(repeat(size, lambda i: lines[i % 4].rstrip(";") + ";"))


def unordered_chunks(size: int) -> str:
    return entry(repeat(size, lambda i: f"cuMemsetD8Async(p + {4 * i}, 0, 4, {'ab'[i % 2]});"))


def sequential_branches(size: int) -> str:
    return entry(repeat(size, lambda i: f"if (x[{i}]) {{ {HANDOVER} }} else fill(p, a);"))


def checked_calls(size: int) -> str:
    return entry(repeat(size, lambda _: "if (cuMemsetD8Async(p, 0, 4, a)) return;"))


def switch_cases(size: int) -> str:
    return entry(f"switch (x[0]) {{\n{repeat(size, lambda i: f'case {i}: {HANDOVER} break;')}}}\n")


def chained_streams(size: int) -> str:
    def link(i: int) -> str:
        return f"CUstream s{i + 1} = make(); follow(s{i + 1}, s{i}, e); fill(p, s{i + 1});"

    return entry("CUstream s0 = a;\n" + repeat(size, link))


def parallel_streams(size: int) -> str:
    work = repeat(size, lambda i: f"CUstream s{i} = make(); fill(p + {4 * i}, s{i});")
    return entry(work + repeat(size, lambda i: f"cuStreamSynchronize(s{i});"))


def streams_in_a_loop(size: int) -> str:
    loop = f"for (int i = 0; i < {size}; ++i)"
    steps = ["s[i] = make();", "fill(p + 4 * i, s[i]);", "cuStreamSynchronize(s[i]);"]
    return entry(f"CUstream s[{size}];\n" + "".join(f"{loop} {step}\n" for step in steps))


def nested_branches(size: int) -> str:
    return entry(repeat(size, lambda i: f"if (x[{i}]) {{ {HANDOVER}") + "}" * size + "\n")


def nested_loops(size: int) -> str:
    loops = repeat(size, lambda i: f"for (int i{i} = 0; i{i} < x[{i}]; ++i{i})")
    return entry(f"{loops}{{ {HANDOVER} }}\n")


def call_tree(size: int, calls: int) -> str:
    def level(i: int) -> str:
        return f"static void f{i + 1}({PARAMETERS}) {{ {f'f{i}({ARGUMENTS}); ' * calls}}}"

    helpers = f"static void f0({PARAMETERS}) {{ {HANDOVER} }}\n" + repeat(size, level)
    return entry(f"f{size}({ARGUMENTS});\n", helpers)


def mutual_recursion(size: int) -> str:
    def step(i: int) -> str:
        calls = "".join(f"if (x[{k}]) f{(i + k) % size}({ARGUMENTS} + 1); " for k in (0, 1))
        return f"static void f{i}({PARAMETERS}) {{ {HANDOVER} {calls}}}"

    helpers = repeat(size, lambda i: f"static void f{i}({PARAMETERS});") + repeat(size, step)
    return entry(f"f0({ARGUMENTS});\n", helpers)


def many_functions(size: int) -> str:
    return entry("", repeat(size, lambda i: f"void f{i}({PARAMETERS}) {{ {HANDOVER} }}"))


def tangled_gotos(size: int) -> str:
    jumps = repeat(size, lambda i: f"l{i}: fill(p, a); if (x[{i}]) goto l{(i * 7 + 3) % size};")
    return entry(jumps)


# Each shape with the size that the tests use. They compare it with a tenth of that.
SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "long-function": (long_function, 10_000),
    "unordered-chunks": (unordered_chunks, 10_000),
    "checked-calls": (checked_calls, 10_000),
    "sequential-branches": (sequential_branches, 600),
    "switch-cases": (switch_cases, 1000),
    "chained-streams": (chained_streams, 1000),
    "parallel-streams": (parallel_streams, 1000),
    "streams-in-a-loop": (streams_in_a_loop, 1000),
    "nested-branches": (nested_branches, 200),
    "nested-loops": (nested_loops, 100),
    "call-chain": (lambda size: call_tree(size, 1), 1000),
    "doubling-calls": (lambda size: call_tree(size, 2), 200),
    "mutual-recursion": (mutual_recursion, 200),
    "tangled-gotos": (tangled_gotos, 1000),
    "many-functions": (many_functions, 5000),
}


@dataclass(frozen=True)
class Cost:
    analysis: Analysis
    has_found_race: bool
    seconds: float
    mebibytes: float


def measure(tools: Tools, text: str) -> Cost:
    source, output, errors = (tools.scratch / name for name in ("input.cpp", "output", "errors"))
    source.write_text(text)
    limit = partial(limit_cpu, MOST_CPU_SECONDS)
    with output.open("w") as out, errors.open("w") as err:
        command = tools.check_command([source], [], False)
        process = subprocess.Popen(command, stdout=out, stderr=err, preexec_fn=limit)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise ToolError(f"exit status {process.returncode} on {source}\n{errors.read_text()}")
    analysis = parse_analysis(output.read_text(), errors.read_text())
    lines = [finding.line for finding in analysis.findings]
    if set(lines) - {text.count("\n") - 1}:
        raise ToolError(f"a false alarm in {source}: {analysis.findings[0]}")
    return Cost(analysis, bool(lines), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def scale(tools: Tools, names: list[str], is_timed: bool, most_growth: int) -> bool:
    """The race must be found, or else the analysis must admit to a spent budget."""
    print(f"{'shape':20}{'size':>7}{'steps':>9}{'growth':>7}", end="")
    print(f"{'CPU s':>7}{'growth':>7}{'MiB':>6}{'growth':>7}" * is_timed, " race")
    all_passed = True
    for name in names:
        shape, size = SHAPES[name]
        small, large = (measure(tools, shape(n)) for n in (size // 10, size))
        growths = [large.analysis.steps / small.analysis.steps]
        row = f"{name:20}{size:7}{large.analysis.steps:9}{growths[0]:7.1f}"
        if is_timed:
            growths += [large.seconds / small.seconds, large.mebibytes / small.mebibytes]
            row += f"{large.seconds:7.2f}{growths[1]:7.1f}{large.mebibytes:6.0f}{growths[2]:7.1f}"
        is_honest = all(c.has_found_race or c.analysis.spent_budgets for c in (small, large))
        passed = is_honest and max(growths[1:] or growths) <= most_growth
        row += "  found" if large.has_found_race else "  missed"
        print(
            row + ", budget spent" * bool(large.analysis.spent_budgets), "" if passed else "FAILED"
        )
        all_passed &= passed
    return all_passed


def damaged(text: str, random: Random) -> str:
    """As in an editor: cut short, or with a piece missing or typed twice."""
    start = random.randrange(text.index("namespace p0"), text.index("#if defined"))
    end = start + random.choice([1, 3, 10, 60])
    return random.choice([text[:start], text[:start] + text[end:], text[:end] + text[start:]])


def survive_damage(tools: Tools, count: int) -> bool:
    programs = (generate(seed) for seed in range(count * 2))
    sources: list[Path] = []
    for seed, program in enumerate([p for p in programs if not p.uses_runtime][:count]):
        sources.append(tools.scratch / f"damaged-{seed}.cu")
        sources[-1].write_text(damaged(translation_unit([program])[0], Random(seed)))
    command: Words = [
        tools.checker,
        f"--cache-dir={tools.scratch}/cache",
        *sources,
        "--",
        f"-I{HARNESS}",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
    reasons = re.findall(r"not fully analysed: (.*)", done.stderr)
    crashes = [reason for reason in reasons if "parse error" not in reason]
    named = [source for source in sources if source.name in done.stderr]
    print(*crashes, f"{len(named)} of {len(sources)} files did not parse", sep="\n")
    return done.returncode == 2 and bool(named) and not crashes


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("part", choices=["steps", "benchmark", "damage"])
    parser.add_argument("--only", nargs="+", choices=SHAPES, metavar="SHAPE")
    parser.add_argument("--skip", nargs="+", choices=SHAPES, metavar="SHAPE", default=[])
    parser.add_argument("--most-growth", type=int, default=MOST_GROWTH, metavar="FACTOR")
    parser.add_argument("--count", type=int, default=40, help="how many damaged files")


def main(options: Namespace, tools: Tools) -> bool:
    if options.part == "damage":
        return survive_damage(tools, options.count)
    names = [name for name in options.only or SHAPES if name not in options.skip]
    return scale(tools, names, options.part == "benchmark", options.most_growth)
