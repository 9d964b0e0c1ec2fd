"""Writes FOLDER/build/compile_commands.json. Usage: database.py FOLDER 'COMMAND ... FILE'..."""

import json
import shlex
import sys
from pathlib import Path

folder = Path(sys.argv[1]).resolve()
entries = [
    {"directory": str(folder), "command": c, "file": shlex.split(c)[-1]} for c in sys.argv[2:]
]
(folder / "build").mkdir(exist_ok=True)
(folder / "build/compile_commands.json").write_text(json.dumps(entries))
