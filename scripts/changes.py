"""What a change touches, and so which tests `make check` runs for it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENGINE_TESTS = ["checks", "frontend", "python", "docs", "cases/score.test"]
DRIVER_TESTS = ["driver", "python/command.test"]
# The first row that matches a path gives its lit tests.
TESTS_BY_PATH = [
    (("checker/models/",), ["models", "python", "docs"]),
    (("checker/driver/", "checker/report/", "checker/tools/"), DRIVER_TESTS),
    (("checker/",), ENGINE_TESTS),
    (("runtime/",), ["validation/runtime-sources.test"]),
    (("scripts/", "cmake/", "docs/workflows/", ".github/", "action.yml"), DRIVER_TESTS),
    (("pyproject.toml", ".pre-commit-hooks.yaml"), DRIVER_TESTS),
    (("docs/", "examples/", "README.md"), ["docs"]),
    (("test/cases/",), ["cases/score.test"]),
    (("test/unit/", "test/fuzz/", "test/benchmarks/", "test/Inputs/"), []),
]


def git(*arguments: str) -> str | None:
    result = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)
    return result.stdout if result.returncode == 0 else None


def changed_paths(base: str | None) -> list[str]:
    """Those that differ from where this branch left `base`, committed or not."""
    candidates = [base] if base else ["origin/HEAD", "main", "HEAD"]
    fork = next(filter(None, (git("merge-base", "HEAD", name) for name in candidates)), None)
    if not fork:
        sys.exit(f"error: git cannot compare this checkout with '{candidates[0]}'")
    tracked = git("diff", "-z", "--name-only", fork.strip()) or ""
    untracked = git("ls-files", "-z", "--others", "--exclude-standard") or ""
    return sorted(filter(None, (tracked + untracked).split("\0")))


def tests_for(path: str) -> list[str]:
    for prefixes, tests in TESTS_BY_PATH:
        if path.startswith(prefixes):
            return tests
    folder, *below = Path(path).parts
    if folder != "test" or len(below) < 2:
        return ENGINE_TESTS if path.startswith(("test/", "CMake")) else []
    # What is not a test itself serves those of its folder.
    is_test = len(below) == 2 and Path(path).suffix in (".c", ".cpp", ".cu", ".test")
    return ["/".join(below) if is_test else below[0]]


def lit_tests(paths: list[str]) -> list[str]:
    """Relative to test/. With no change, those of the engine."""
    tests = {test for path in paths for test in tests_for(path)} if paths else set(ENGINE_TESTS)
    return sorted(
        test
        for test in tests | {"layers.test"}
        if (ROOT / "test" / test).exists() and str(Path(test).parent) not in tests
    )
