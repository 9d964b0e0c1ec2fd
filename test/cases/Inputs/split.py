"""Splits each labelled case into a header, a wrapper source and a caller, and links them again.

The last function becomes the caller, and the bodies of all other host functions and methods move to
the wrapper source. Every piece keeps its line number, so the case's labels still apply.

usage: split.py FOLDER SCRATCH LEAST -- COMMAND... -- COMPILER-FLAGS...
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from score import CASE, MISSING_LIBRARY, WARNING, disagreements

NOT_CODE = re.compile(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|^#(?:.*\\\n)*.*', re.M)
ANONYMOUS_NAMESPACE = re.compile(r"^namespace \{\n(.*?)^\}[^\n]*namespace$", re.M | re.S)
CLASS = re.compile(r"(?:class|struct) (\w+)(?: final)?(?: *:[^(]*)?\s*")
SIGNATURE = re.compile(
    r"(?P<result>[\w:<>,*&\s]*?)(?P<name>[\w:~]+)(?P<parameters>\([^()]*\))"
    r"(?P<qualifiers>(?:\s*(?:const|noexcept|override))*)\s*(?P<initializers>:.*\)\s*)?",
    re.S,
)
STAYS_IN_HEADER = re.compile(r"\b(template|constexpr|friend|auto|operator|__device__)\b")
SPECIFIERS = re.compile(r"\b(static|inline|explicit|virtual|override)\b")


@dataclass
class Function:
    owner: str
    signature: re.Match[str]
    end: int


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def closing_brace(code: str, opening: int) -> int:
    depth = 0
    for index in range(opening, len(code)):
        depth += {"{": 1, "}": -1}.get(code[index], 0)
        if depth == 0:
            return index
    raise ValueError("unbalanced braces")


def functions(code: str, start: int, end: int, owner: str = "") -> Iterator[Function]:
    """The definitions at one level, and in the classes there."""
    boundary = re.compile(r"\s*(?:(?:public|private|protected):\s*)?([^;{]*)([;{])")
    while found := boundary.match(code, start, end):
        start = found.end() if found[2] == ";" else closing_brace(code, found.start(2)) + 1
        if found[2] == ";" or STAYS_IN_HEADER.search(found[1]):
            continue
        if name := CLASS.fullmatch(found[1]):
            yield from functions(code, found.end(), start - 1, f"{owner}{name[1]}::")
        elif signature := SIGNATURE.fullmatch(code, *found.span(1)):
            yield Function(owner, signature, start)


def definition(text: str, function: Function) -> str:
    head = function.signature
    result = SPECIFIERS.sub("", head["result"])
    rest = re.sub(r"=[^,)]*", "", head["parameters"]) + SPECIFIERS.sub("", head["qualifiers"])
    body = text[head.end("qualifiers") : function.end]
    # A trailing return type may name the class's own types.
    if function.owner and result.strip():
        return f"auto {function.owner}{head['name']}{rest} -> {result}{body}"
    return f"{result}{function.owner}{head['name']}{rest}{body}"


def declaration(text: str, function: Function) -> str:
    head = function.signature
    body = blank(text[head.end("qualifiers") : function.end])
    declared = text[head.start() : head.end("qualifiers")]
    if "::" in head["name"]:
        return blank(declared) + body
    return (declared if function.owner else SPECIFIERS.sub("", declared)) + ";" + body


def split(case: Path, folder: Path) -> list[Path]:
    """The two sources; none if the case has fewer than two functions to move."""
    text = ANONYMOUS_NAMESPACE.sub(r"\n\1", case.read_text())
    # A kernel in a header is static, and a variable there is shared.
    text = re.sub(r"(?m)^(static )?__global__", "static __global__", text)
    if case.suffix != ".c":
        text = re.sub(r"(?m)^static(?= [^(\n]*[;=])", "inline", text)
    code = NOT_CODE.sub(lambda found: blank(found[0]), text)
    moved = [f for f in functions(code, 0, len(code)) if "__global__" not in f.signature[0]]
    if len(moved) < 2:
        return []
    folder.mkdir(parents=True, exist_ok=True)
    sources = [folder / f"{name}{case.suffix}" for name in ("wrapper", "caller")]
    for source, group in zip(sources, (moved[:-1], moved[-1:]), strict=True):
        content = '#include "case.h"\n'
        for function in group:
            content += "\n" * (
                text.count("\n", 0, function.signature.start()) - content.count("\n")
            )
            content += definition(text, function)
        source.write_text(content + "\n")
    for function in reversed(moved):
        before, after = text[: function.signature.start()], text[function.end :]
        text = before + declaration(text, function) + after
    (folder / "case.h").write_text(text)
    return sources


def main() -> int:
    folder, scratch, least, _, *words = sys.argv[1:]
    command, flags = words[: words.index("--")], words[words.index("--") :]

    def check(case: Path) -> list[str] | None:
        sources = split(case, Path(scratch, case.name))
        if not sources:
            return None
        options = ["--whole-program", "--header-filter=case.h"]
        run = subprocess.run([*command, *options, *sources, *flags], capture_output=True, text=True)
        if MISSING_LIBRARY.search(run.stdout):
            return None
        if run.returncode != 0:
            return [f"{case}: not analysed\n{run.stdout}{run.stderr}"]
        reported = {(int(line), check) for _, line, check in WARNING.findall(run.stdout)}
        return disagreements(case, reported)

    cases = sorted(path for path in Path(folder).rglob("*") if CASE.search(path.name))
    with ThreadPoolExecutor(2) as pool:
        results = [result for result in pool.map(check, cases) if result is not None]
    problems = [problem for result in results for problem in result]
    print(*problems, f"{len(results)} of {len(cases)} split, {len(problems)} problems", sep="\n")
    return 1 if problems or len(results) < int(least) else 0


if __name__ == "__main__":
    sys.exit(main())
