"""What test results and a coverage report add to a `check`."""

import itertools
import shutil
import tempfile
from pathlib import Path

import process
from bench import Bench

RESULTS = 100_000
COVERAGE_BYTES = 100_000_000
TESTS_IN_FILE = 100


def run(bench: Bench) -> None:
    project = bench.inputs.project(bench.needs)
    check: process.Command = [bench.reqlens, "check", "--format", "json", "--fail-on", "off"]
    check = [*check, "--no-cache", "--root", project.root]
    with tempfile.TemporaryDirectory(prefix="reqlens-bench-") as scratch:
        tests = Path(tempfile.mkdtemp(prefix="suite", dir=project.root)) / "tests"
        try:
            write_tests(tests)
            small, large = (reports(project.root, tests, Path(scratch), part) for part in (10, 1))
            plain, tenth, whole = process.best(check, [*check, *small], [*check, *large])
        finally:
            shutil.rmtree(tests.parent)
    bench.note(f"check {plain}; with a tenth {tenth}; with all {whole}")
    bench.target("added time / check", whole.seconds / plain.seconds - 1, at_most=1)
    bench.target("added MB", whole.peak_megabytes - plain.peak_megabytes, at_most=200)


def write_tests(folder: Path) -> None:
    folder.mkdir()
    cases = "".join(f"def test_{index}(): ...\n" for index in range(TESTS_IN_FILE))
    for index in range(RESULTS // TESTS_IN_FILE):
        (folder / f"test_m{index}.py").write_text(cases)


def reports(root: Path, tests: Path, scratch: Path, part: int) -> process.Command:
    """Writes one part in `part` of the whole input, and gives the flags that name it."""
    junit, coverage = scratch / f"junit{part}.xml", scratch / f"coverage{part}.xml"
    cases = "".join(
        f'<testcase classname="tests.test_m{index // TESTS_IN_FILE}" '
        f'name="test_{index % TESTS_IN_FILE}" time="0.001"/>\n'
        for index in range(RESULTS // part)
    )
    junit.write_text(f"<testsuite>{cases}</testsuite>")
    sources = [path for path in sorted(root.rglob("*.py")) if tests not in path.parents]
    with coverage.open("w") as out:
        out.write("<coverage>")
        for path in itertools.cycle(sources):
            if out.tell() > COVERAGE_BYTES // part:
                break
            numbers = range(1, path.read_bytes().count(b"\n") + 1)
            lines = "".join(f'<line number="{number}" hits="1"/>\n' for number in numbers)
            out.write(f'<class filename="{path.relative_to(root)}">{lines}</class>')
        out.write("</coverage>")
    return ["--junit", junit, "--coverage", coverage]
