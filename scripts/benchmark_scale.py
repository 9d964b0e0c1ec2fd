"""Measures how time and memory grow with the number of files, on a generated project."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmark import BUILD, measure

CHAIN = 10
SOURCE = """#include <cuda_runtime.h>
void step{next}(char *buffer, cudaStream_t stream);
void step{this}(char *buffer, cudaStream_t stream) {{
  cudaMemsetAsync(buffer, 0, 64, stream);
  {call}
}}
"""


def generate(folder: Path, count: int) -> None:
    """Each file calls the next, in chains of ten."""
    entries = []
    for index in range(count):
        call = f"step{index + 1}(buffer, stream);" if (index + 1) % CHAIN else ""
        file = folder / f"file{index}.cpp"
        file.write_text(SOURCE.format(this=index, next=index + 1, call=call))
        entries.append({"directory": str(folder), "file": file.name, "command": f"nvcc -c {file}"})
    (folder / "compile_commands.json").write_text(json.dumps(entries))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="+", help="numbers of files")
    parser.add_argument("--build", type=Path, default=BUILD, help="streamtidy's build folder")
    arguments = parser.parse_args()
    print("| Files | Empty cache | Nothing changed | Then --whole-program |\n|---|---|---|---|")
    for count in arguments.counts:
        with tempfile.TemporaryDirectory() as folder:
            generate(Path(folder), count)
            tool = [arguments.build / "bin/streamtidy", "-p", folder, f"--cache-dir={folder}/cache"]
            costs = [measure(tool), measure(tool), measure([*tool, "--whole-program"])]
        cells = (f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in costs)
        print(f"| {count} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
