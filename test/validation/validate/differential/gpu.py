"""Runs programs that the simulator calls clean on a GPU, and compares the data that they read."""

from argparse import ArgumentParser, Namespace
from itertools import count, islice

from ..tools import HARNESS, Tools, run
from .generate import generate
from .judge import INCLUDES, Execution, Judge, Setting, parse_executions
from .program import Program

SETTING = Setting("bodies", strict=False)  # These include flags suit every program.
NOTHING_READ = f"{1:016x}"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="the first program's seed")
    parser.add_argument("--count", type=int, default=200)


def sample(judge: Judge, first_seed: int, size: int) -> dict[int, tuple[Program, Execution]]:
    """The first clean programs in which the host reads something."""
    chosen: dict[int, tuple[Program, Execution]] = {}
    seeds = count(first_seed)
    while len(chosen) < size:
        batch = {seed: generate(seed) for seed in islice(seeds, size)}
        executions = judge.execute(list(batch.values()), SETTING)
        for (seed, program), execution in zip(batch.items(), executions, strict=True):
            if execution.verdict == "clean" and execution.digest != NOTHING_READ:
                chosen[seed] = program, execution
    return dict(islice(chosen.items(), size))


def main(options: Namespace, tools: Tools) -> bool:
    judge = Judge(tools)
    chosen = sample(judge, options.seed, options.count)
    source, _ = judge.write([program for program, _ in chosen.values()])
    program = tools.scratch / "on-gpu"
    nvcc = [
        str(tools.cuda_include.parent / "bin/nvcc"),
        "-std=c++17",
        "-w",
        "-arch=native",
        "-DON_GPU",
    ]
    run(
        [
            *nvcc,
            *INCLUDES[SETTING.api],
            "--x=cu",
            source,
            HARNESS / "runner.cpp",
            "-lcuda",
            "-o",
            program,
        ]
    )
    results = parse_executions(run([program])[0])
    agreeing = 0
    for (seed, (_, expected)), result in zip(chosen.items(), results, strict=True):
        agreeing += result == expected
        if result != expected:
            print(f"seed {seed}: {result.cause or 'the GPU gave other data'}")
    print(f"{agreeing} of {len(chosen)} programs gave the simulator's data on every input.")
    return agreeing == len(chosen)
