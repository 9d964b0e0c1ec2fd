"""Fails unless the plugin in another clang-tidy reports what that of a build does in LLVM 22's.

compare_plugin.py BUILD CLANG_TIDY PLUGIN [SOURCE...]

The default sources are the examples and the tests of the checks. Those that need further flags,
and so do not parse, are left out.
"""

import difflib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIAGNOSTIC = re.compile(r"^(?:\S+:\d+:\d+: )?(?:warning|note|error): .*", re.M)


def report(tidy: str, plugin: str, database: str, source: Path) -> list[str]:
    options = [f"--load={plugin}", "--config={Checks: '-*,stream-*'}", "--quiet", "-p", database]
    result = subprocess.run([tidy, *options, source], capture_output=True, text=True)
    failure = [f"failed: {result.stderr}"] if result.returncode else []
    return DIAGNOSTIC.findall(result.stdout) + failure


def main(build: str, tidy: str, plugin: str, *names: str) -> int:
    sources = [Path(name).resolve() for name in names] or sorted(
        path
        for folder in ("examples", "test/checks")
        for path in (ROOT / folder).iterdir()
        if path.suffix in (".c", ".cpp", ".cu")
    )
    with tempfile.TemporaryDirectory() as folder:
        entries = [
            {"directory": folder, "file": str(s), "arguments": ["nvcc", "-std=c++20", "-c", str(s)]}
            for s in sources
        ]
        Path(folder, "compile_commands.json").write_text(json.dumps(entries))
        database = f"{folder}/exported"
        export = [f"{build}/bin/streamtidy", "-p", folder, f"--export-database={database}"]
        subprocess.run(export, check=True)

        def both(source: Path) -> tuple[list[str], list[str]] | None:
            ours = report("clang-tidy-22", f"{build}/lib/streamtidy-plugin.so", database, source)
            if any(line.endswith("[clang-diagnostic-error]") for line in ours):
                print(f"left out: {source}")
                return None
            return ours, report(tidy, plugin, database, source)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            pairs = list(filter(None, pool.map(both, sources)))

    for ours, theirs in pairs:
        for line in difflib.unified_diff(ours, theirs, "clang-tidy-22", tidy, n=0, lineterm=""):
            print(line)
    findings = sum(": warning: " in line for ours, _ in pairs for line in ours)
    differing = sum(ours != theirs for ours, theirs in pairs)
    print(f"compared {findings} findings\n{len(pairs) - differing} passed, {differing} failed")
    return 1 if differing or not findings else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 3 else __doc__)
