"""The matrix and the OpenSpec scan, each against a `check` of the same tree."""

import json
import subprocess
import tempfile
from pathlib import Path

import needs as catalogue
import process
from bench import Bench
from inputs import copy_library

OPENSPEC_REQUIREMENTS = 2_000
CAPABILITY_SIZE = 20
CHECK = ["check", "--format", "json", "--fail-on", "off"]
MATRIX = ["matrix", "--format", "json"]
SCAN = ["scan", "--no-history"]


def run(bench: Bench) -> None:
    project = bench.inputs.project(bench.needs)
    bench.note(project.describe())
    bench.target("matrix / check", compare(bench, project.root, MATRIX), at_most=1.5)
    trace = ["trace", project.needs[0].id, "--format", "json"]
    bench.target("trace / check", compare(bench, project.root, trace), at_most=1.0)
    # A quick report counts only if it is whole.
    matrix = json.loads(subprocess.check_output([bench.reqlens, *MATRIX, "--root", project.root]))
    if len(matrix["requirements"]) != len(project.needs):
        raise RuntimeError(f"the matrix has {len(matrix['requirements'])} requirements")

    with tempfile.TemporaryDirectory(prefix="reqlens-bench-") as scratch:
        root = Path(scratch).resolve()
        files = copy_library(root, "src")
        needs = catalogue.invent(min(bench.needs, OPENSPEC_REQUIREMENTS), files)
        write_openspec(root, needs)
        bench.note(f"OpenSpec: {len(files):,} files, {len(needs):,} requirements")
        # Every function here is ranked against every requirement: the worst case, with no target.
        bench.note(f"scan / check: {compare(bench, root, SCAN):.3g}")
        slug = needs[-1].title.lower().replace(" ", "-")
        if slug not in (root / "openspec" / "coverage-report.json").read_text(encoding="utf-8"):
            raise RuntimeError(f"the scan's report lacks `{slug}`")


def compare(bench: Bench, root: Path, report: list[str]) -> float:
    where: process.Command = ["--no-cache", "--root", root]
    check, reported = process.best(
        [bench.reqlens, *CHECK, *where], [bench.reqlens, *report, *where]
    )
    bench.note(f"check {check}; the other {reported}")
    return reported.seconds / check.seconds


def write_openspec(root: Path, needs: list[catalogue.Need]) -> None:
    """No code is tagged, so the scan has to look for a match for every unit."""
    (root / "reqlens.toml").touch()
    for start in range(0, len(needs), CAPABILITY_SIZE):
        name = f"capability-{start // CAPABILITY_SIZE:03}"
        requirements = "".join(
            f"### Requirement: {need.title}\n\n{need.content.replace('shall', 'SHALL')}\n\n"
            "#### Scenario: The limit is exceeded\n\n"
            "- **WHEN** the limit is exceeded\n- **THEN** earlier input is kept\n\n"
            for need in needs[start : start + CAPABILITY_SIZE]
        )
        spec = root / "openspec" / "specs" / name / "spec.md"
        spec.parent.mkdir(parents=True)
        spec.write_text(f"# {name}\n\n## Requirements\n\n{requirements}")
