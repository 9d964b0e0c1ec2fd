"""Compares the checker with the simulated driver on random programs."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator

from ..tools import Tools
from .generate import generate
from .judge import INCLUDES, Judge, Setting
from .program import Program
from .shrink import Disagreement, shrink

BATCH = 750
LEAST_RECALL = 0.98


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="the first program's seed")
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--api", choices=INCLUDES, nargs="+", default=list(INCLUDES))
    parser.add_argument("--only", type=int, nargs="+", metavar="SEED", help="in place of a range")
    parser.add_argument(
        "--shrink", type=int, default=0, metavar="N", help="write N disagreements as lit tests"
    )


def setting_of(seed: int, program: Program) -> Setting:
    """Reading the runtime's bodies costs far more than its models, so few programs do."""
    runtime = "bodies" if seed // 4 % 10 == 0 else "models"
    return Setting(runtime if program.uses_runtime else "driver", seed % 4 == 3)


def batches(options: Namespace) -> Iterator[tuple[Setting, dict[int, Program]]]:
    groups: dict[Setting, list[tuple[int, Program]]] = defaultdict(list)
    for seed in options.only or range(options.seed, options.seed + options.count):
        program = generate(seed)
        groups[setting_of(seed, program)].append((seed, program))
    for setting, members in sorted(groups.items()):
        for start in range(0, len(members), BATCH) if setting.api in options.api else []:
            yield setting, dict(members[start : start + BATCH])


def print_tally(tally: Counter[tuple[str, str]]) -> None:
    outcomes = ("silent", "false alarm", "reported", "miss", "invalid")
    print(f"{'':10}" + "".join(f"{outcome:>13}" for outcome in outcomes))
    for group in (*INCLUDES, "all"):
        print(f"{group:10}" + "".join(f"{tally[group, outcome]:13}" for outcome in outcomes))


def main(options: Namespace, tools: Tools) -> bool:
    judge = Judge(tools)
    tally: Counter[tuple[str, str]] = Counter()
    by_check: Counter[str] = Counter()
    disagreements = []
    for setting, batch in batches(options):
        judgements = judge.judge(list(batch.values()), setting)
        for (seed, program), judgement in zip(batch.items(), judgements, strict=True):
            tally.update((group, judgement.outcome) for group in (setting.api, "all"))
            if judgement.outcome == "reported":
                by_check.update({finding.check for finding in judgement.findings})
            if judgement.outcome not in ("silent", "reported"):
                detail = judgement.execution.cause or judgement.findings[0].text
                print(f"seed {seed}: {setting.api} {judgement.outcome}: {detail}", flush=True)
            if judgement.outcome in ("miss", "false alarm"):
                disagreements.append(Disagreement(seed, setting, program, judgement))
        print(f"{tally.total() // 2} programs judged", file=sys.stderr)
    print_tally(tally)
    for check, count in sorted(by_check.items()):
        print(f"{count:6} reported by {check}")
    faulty = tally["all", "reported"] + tally["all", "miss"]
    recall = tally["all", "reported"] / faulty if faulty else 1
    print(f"Reported {recall:.2%} of the faulty programs.")
    print(f"Spent a budget on {judge.partial_programs} programs.", flush=True)

    shrink(judge, disagreements[: options.shrink])
    for each in disagreements[: options.shrink]:
        path = tools.scratch / f"seed-{each.seed}.cu"
        path.write_text(each.lit_test())
        print(f"Wrote {path}")
    return recall >= LEAST_RECALL and not tally["all", "false alarm"] + tally["all", "invalid"]
