"""Checks that every check has a page in docs/checks, and that each page's example is true.

Under '## Example' a page has a bad program, a text block with the output for it when saved as
example.EXT, and the repaired program, which draws no warning.
"""

import argparse
import difflib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SECTION = re.compile(r"^## Example\n.*?(?=^## |\Z)", re.M | re.S)
BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.M | re.S)
SUFFIXES = {"cuda": ".cu", "cpp": ".cpp", "c": ".c"}


class PageError(Exception):
    pass


def analyse(tool: str, block: re.Match[str]) -> str:
    """What the command prints for the program in a block."""
    if block["language"] not in SUFFIXES:
        raise PageError(f"expected a program, but found a '{block['language']}' block")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder).resolve() / ("example" + SUFFIXES[block["language"]])
        source.write_text(block["body"])
        run = subprocess.run([tool, source.name], cwd=folder, capture_output=True, text=True)
    if run.returncode != 0:
        raise PageError(f"the command exits with {run.returncode}:\n{run.stdout}{run.stderr}")
    return run.stdout.replace(f"{source.parent}/", "")


def check_page(tool: str, page: Path, update: bool) -> None:
    text = page.read_text()
    section = SECTION.search(text)
    blocks = list(BLOCK.finditer(text, *section.span())) if section else []
    if len(blocks) < 3 or blocks[1]["language"] != "text":
        raise PageError("'## Example' needs a program, a text block and the repaired program")
    bad, shown, repaired = blocks[:3]

    output = analyse(tool, bad)
    if f"[{page.stem}]" not in output:
        raise PageError(f"the bad program does not draw this check's warning:\n{output}")
    if warnings := analyse(tool, repaired):
        raise PageError(f"the repaired program draws a warning:\n{warnings}")
    if output == shown["body"]:
        return
    if not update:
        lines = shown["body"].splitlines(True), output.splitlines(True)
        difference = "".join(difflib.unified_diff(*lines, "page", "command"))
        raise PageError(f"the output has changed; --update rewrites it:\n{difference}")
    page.write_text(text[: shown.start("body")] + output + text[shown.end("body") :])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=lambda path: str(Path(path).absolute()))
    parser.add_argument("pages", type=Path, help="the folder docs/checks")
    parser.add_argument("--update", action="store_true", help="rewrite the output on the pages")
    arguments = parser.parse_args()

    listing = subprocess.check_output([arguments.tool, "--list-checks"], text=True)
    checks = set(re.findall(r"stream-[\w-]+", listing))
    pages = {page.stem: page for page in arguments.pages.glob("*.md")}
    problems = [f"{check} has no page" for check in sorted(checks - pages.keys())]
    for name, page in sorted(pages.items()):
        try:
            check_page(arguments.tool, page, arguments.update)
        except PageError as error:
            problems.append(f"{name}.md: {error}")
    print(*problems, f"{len(pages)} pages, {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
