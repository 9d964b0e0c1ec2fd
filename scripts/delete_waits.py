#!/usr/bin/env python3
"""Checks the verdicts of --show-waits, by deleting waits from the source one at a time.

Edits the files in place and restores them, so run it on a copy. Exits with 1 if deleting an
understood wait is not reported, or with --all, if deleting any other is.
"""

import argparse
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

REMARK = re.compile(r"^(.+?):(\d+):(\d+): remark: (?:what )?'(.+?)' (is understood)?", re.M)
WARNING = re.compile(r"^(.+?:\d+):\d+: warning: .*(\[stream-.*\])$", re.M)


@dataclass(frozen=True, order=True)
class Wait:
    file: Path
    line: int
    column: int
    callee: str
    is_understood: bool


def run(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def without(text: bytes, wait: Wait) -> bytes:
    """The call becomes a value of its type that means success, and every line keeps its number."""
    start = sum(map(len, text.splitlines(keepends=True)[: wait.line - 1])) + wait.column - 1
    name = wait.callee.rsplit("::", 1)[-1].encode()
    # Where the name is not written, the wait is in the body of a macro, which goes as a whole.
    call = re.compile(rb"[^;{}]*?\b" + re.escape(name) + rb"\w*\s*\(").match(text, start)
    end, depth = call.end() if call else text.index(b"(", start) + 1, 1
    while depth:
        depth += {b"(": 1, b")": -1}.get(text[end : end + 1], 0)
        end += 1
    value = b"static_cast<decltype(%s)>(0)" % text[start:end] if call else b"(void)0"
    return text[:start] + value + text[end:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="also the waits that are not understood")
    parser.add_argument("--sample", type=int, metavar="N", help="only N waits, drawn by --seed")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="streamtidy and its arguments")
    args = parser.parse_args()

    output = run([args.command[0], "--show-waits", *args.command[1:]])
    known = set(WARNING.findall(output))
    waits = sorted(
        Wait(Path(file), int(line), int(column), callee, bool(understood))
        for file, line, column, callee, understood in REMARK.findall(output)
        if understood or args.all
    )
    if args.sample is not None:
        waits = sorted(random.Random(args.seed).sample(waits, min(args.sample, len(waits))))

    wrong = 0
    for wait in waits:
        original = wait.file.read_bytes()
        try:
            wait.file.write_bytes(without(original, wait))
            is_reported = bool(set(WARNING.findall(run(args.command))) - known)
        finally:
            wait.file.write_bytes(original)
        wrong += is_reported != wait.is_understood
        verdict = "understood" if wait.is_understood else "not known"
        result = "reported" if is_reported else "not reported"
        print(f"{wait.file}:{wait.line}: {verdict}, {result}", flush=True)
    print(f"{len(waits) - wrong} of {len(waits)} verdicts hold")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
