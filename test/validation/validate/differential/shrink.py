"""Shrinks disagreements. All of them advance together, so that a round costs one compilation.

One round tries each edit alone. The next tries ever more of the good ones at once.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .judge import Judge, Judgement, Setting
from .program import (
    Block,
    Body,
    Branch,
    Helper,
    Layout,
    Program,
    Statement,
    children,
    preamble,
    source_lines,
)

# A statement's position in the tree, and the part of it that stays, if any.
Position = tuple[int | str, ...]
Edit = tuple[Position, str]
USE_LOCALS: Edit = ((), "")


def can_unwrap(statement: Statement) -> bool:
    return isinstance(statement, Branch | Helper) or (
        isinstance(statement, Block) and statement.is_removable
    )


def edits_of(body: Body, parent: Position = ()) -> Iterator[Edit]:
    for index, statement in enumerate(body):
        position = (*parent, index)
        declares_for_others = isinstance(statement, Block) and "{" not in statement.head
        if not declares_for_others:
            yield position, ""
        for field, inner in children(statement).items():
            if inner and can_unwrap(statement):
                yield position, field
            yield from edits_of(inner, (*position, field))


def edited_body(body: Body, edits: dict[Position, str], parent: Position = ()) -> Body:
    result: list[Statement] = []
    for index, statement in enumerate(body):
        position = (*parent, index)
        parts = {
            field: edited_body(inner, edits, (*position, field))
            for field, inner in children(statement).items()
        }
        if position in edits:
            result += parts.get(edits[position], ())
        else:
            result.append(replace(statement, **parts))  # type: ignore[arg-type]
    return tuple(result)


def edited(program: Program, edits: list[Edit]) -> Program:
    layout = Layout.LOCALS if USE_LOCALS in edits else program.layout
    return replace(program, layout=layout, body=edited_body(program.body, dict(reversed(edits))))


@dataclass
class Disagreement:
    seed: int
    setting: Setting
    program: Program
    judgement: Judgement

    def edits(self) -> list[Edit]:
        return [
            *[USE_LOCALS] * (self.program.layout in (Layout.CLASS, Layout.HEAP)),
            *edits_of(self.program.body),
        ]

    def lit_test(self) -> str:
        """A test that passes once the checker agrees with the simulator."""
        command = f"%streamtidy %s{' %{strict}' * self.setting.strict} -- %{{{self.setting.api}}}"
        if self.judgement.outcome == "miss":
            cause = re.sub(r" \(\d+ bytes\)", "", self.judgement.execution.cause)
            head = [f"// The simulator reports: {cause}", f"// RUN: {command} | %{{reported}}"]
        else:
            head = [
                "// Clean on the simulator for every input.",
                f"// RUN: {command} | %{{silent}}",
            ]
            head += (f"// Was: {finding.text}" for finding in self.judgement.findings)
        lines = [*head, *preamble(self.program.uses_runtime), *source_lines(self.program)]
        return "\n".join(lines) + "\n"


Trial = tuple[list[Edit], Program, Judgement]


def survivors(
    judge: Judge, group: list[Disagreement], plans: list[list[list[Edit]]]
) -> list[list[Trial]]:
    """For each disagreement, the sets of edits that keep it one."""
    tries = [
        (index, edits, edited(group[index].program, edits))
        for index, plan in enumerate(plans)
        for edits in plan
    ]
    setting = group[0].setting
    executions = judge.execute([program for _, _, program in tries], setting)
    alike = [
        (each, execution)
        for each, execution in zip(tries, executions, strict=True)
        if execution.verdict == group[each[0]].judgement.execution.verdict
    ]
    findings = judge.analyse([program for (_, _, program), _ in alike], setting)
    kept: list[list[Trial]] = [[] for _ in group]
    for ((index, edits, program), execution), found in zip(alike, findings, strict=True):
        judgement = Judgement(execution, found)
        if judgement.outcome == group[index].judgement.outcome:
            kept[index].append((edits, program, judgement))
    return kept


def combinations(edits: list[Edit]) -> list[list[Edit]]:
    """Ever longer runs from either end, since one edit may rule out another."""
    lengths = {max(1, len(edits) * eighths // 8) for eighths in range(1, 9)}
    return [run for n in sorted(lengths) for run in (edits[:n], edits[-n:]) if run]


def shrink(judge: Judge, disagreements: list[Disagreement]) -> None:
    for setting in {each.setting for each in disagreements}:
        group = [each for each in disagreements if each.setting == setting]
        while group:
            singles = survivors(judge, group, [[[edit] for edit in each.edits()] for each in group])
            plans = [combinations([edits[0] for edits, _, _ in kept]) for kept in singles]
            for each, kept in zip(group, survivors(judge, group, plans), strict=True):
                if kept:
                    smallest = min(kept, key=lambda trial: len(source_lines(trial[1])))
                    _, each.program, each.judgement = smallest
            group = [each for each, kept in zip(group, singles, strict=True) if kept]
