"""Lists CUDA's functions that take a stream or an event and have neither a model nor a reason.

`unmodelled.py MODELS_FOLDER CLANG FLAGS...`
"""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import prototypes

# These models say only that the rest of the toolkit does nothing.
CATCH_ALL = {"cu*", "pfn_cu*"}
REASONS = {
    r"cu(da)?Stream(Get|Set|Copy)Attributes?": "Attributes order nothing.",
    r"cu(da)?StreamGet(Priority|GreenCtx|DevResource)": "A query that a capture allows.",
    r"cu(da)?IpcGetEventHandle": "Exporting an event changes no order in this process.",
}


def main(folder: str, *compiler: str) -> int:
    text = "".join(path.read_text() for path in Path(folder).glob("cuda-*.yaml"))
    lists = re.findall(r"name: (\[[^\]]*\]|\S+)", text)
    models = set(re.findall(r"[\w*:]+", " ".join(lists))) - CATCH_ALL
    functions = [
        function.name
        for function in prototypes.read(list(compiler), ["cuda_runtime_api.h", "cuda.h"])
        if function.takes(prototypes.STREAM) or function.takes(prototypes.EVENT)
    ]
    rest = [name for name in functions if not any(fnmatchcase(name, model) for model in models)]
    missing = [name for name in rest if not any(re.fullmatch(why, name) for why in REASONS)]
    for name in missing:
        print(f"{name} has neither a model nor a reason")
    print(f"{len(functions)} functions, {len(rest)} without a model, {len(missing)} problems")
    return 1 if missing or not functions else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
