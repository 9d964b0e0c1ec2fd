"""Applies the fixes to a copy of a file, and prints the result without its test directives.

Usage: apply_fixes.py FILE COPY FLAG -- COMMAND...

Fails unless the result parses and keeps exactly the warnings on lines marked `// stays`. The same
must hold for a copy with CRLF line endings, which must keep them.
"""

import re
import subprocess
import sys
from pathlib import Path

source, copy, flag, _, *command = sys.argv[1:]
lines = Path(source).read_text().splitlines()
kept = [line for line in lines if not re.match(r"\s*// +(RUN|CHECK)", line)]


def fixed(ending):
    Path(copy).write_bytes("".join(line + ending for line in kept).encode())
    subprocess.run([*command, flag, copy], check=True, capture_output=True)
    text = Path(copy).read_bytes().decode()
    again = subprocess.run([*command, copy], capture_output=True, text=True)
    assert again.returncode == 0, again.stdout + again.stderr
    warned = {int(line) for line in re.findall(r":(\d+):\d+: warning:", again.stdout)}
    marked = {n for n, line in enumerate(text.splitlines(), 1) if line.endswith("// stays")}
    assert warned == marked, f"{text}\n{again.stdout}\nlines that differ: {warned ^ marked}"
    return text


result = fixed("\n")
assert fixed("\r\n") == result.replace("\n", "\r\n")
print(result)
