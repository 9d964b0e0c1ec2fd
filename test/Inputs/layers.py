"""Fails on an include that goes against the order of the checker's layers."""

import re
import sys
from pathlib import Path

ENGINE = ["ir", "models", "analysis", "symex", "cuda", "python", "explore", "checks"]
ALLOWED = {name: set(ENGINE[: index + 1]) for index, name in enumerate(ENGINE)}
ALLOWED["compat"] = {"compat"}
ALLOWED["frontend"] = {"compat", "ir", "frontend"}
ALLOWED["report"] = {"compat", "report", "checks/Finding.h", "checks/Analysis.h"}
ALLOWED["driver"] = {"ir", "models", "frontend", "driver"} | ALLOWED["report"]
ALLOWED["driver"].add("checks/python/Analysis.h")
ALLOWED["tools"] = {"tools"} | ALLOWED["driver"]
INCLUDE = re.compile(r'^#include ["<]((\w[\w-]*)/[^">]+)[">]', re.M)


def faults(root, path):
    layer = path.relative_to(root).parts[0]
    text = path.read_text()
    for header, folder in INCLUDE.findall(text):
        against_order = folder in ALLOWED and not {header, folder} & ALLOWED[layer]
        if against_order or (layer in ENGINE and folder.startswith("clang")):
            yield f"{path}: {layer} must not include {header}"
    if layer == "symex" and re.search(r"\bcuda[A-Z]", text):
        yield f"{path}: the core must not name CUDA's calls"


root = Path(sys.argv[1])
sources = [path for path in root.rglob("*") if path.suffix in (".h", ".cpp")]
# These are for the code under analysis, where `cuda/` is NVIDIA's folder.
sources = [path for path in sources if not path.is_relative_to(root / "driver/include")]
assert sources
sys.exit("\n".join(fault for path in sources for fault in faults(root, path)) or None)
