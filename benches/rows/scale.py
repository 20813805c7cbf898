"""A very large catalogue, and what ten times the code or the needs costs."""

import sys

import process
from bench import Bench
from inputs import FEW_NEEDS, Project, Sources

MANY_NEEDS = 100_000
JSON_LOAD = "import json, sys; json.load(open(sys.argv[1]))"


def load(bench: Bench) -> None:
    catalogue = bench.inputs.project(MANY_NEEDS, Sources.BUILT).needs_json
    root = bench.inputs.scratch / "one-file"
    root.mkdir(exist_ok=True)
    (root / "reqlens.toml").touch()
    (root / "a.py").write_text("def public(): ...\n")
    # `api` loads and indexes the catalogue as every command does, and then has nothing to do.
    ours, python = process.best(
        [bench.reqlens, "api", "--no-cache", "--root", root, "--needs", catalogue],
        [sys.executable, "-c", JSON_LOAD, catalogue],
        runs=3,
    )
    megabytes = catalogue.stat().st_size / 1e6
    bench.note(f"{MANY_NEEDS:,} needs, {megabytes:.0f} MB")
    bench.note(f"reqlens {ours}; json.load {python}")
    bench.target("time, reqlens / json.load", ours.seconds / python.seconds, at_most=0.5)
    bench.target("peak memory / the file", ours.peak_megabytes / megabytes, at_most=1.5)


def tenfold(bench: Bench) -> None:
    project = bench.inputs.project
    compare(bench, "code", project(FEW_NEEDS), project(FEW_NEEDS, copies=10))
    compare(bench, "needs", project(MANY_NEEDS // 10), project(MANY_NEEDS))


def compare(bench: Bench, what: str, small: Project, large: Project) -> None:
    check: process.Command = [bench.reqlens, "check", "--no-cache", "--format", "json", "--root"]
    once, ten = process.best([*check, small.root], [*check, large.root])
    bench.note(f"{small.describe()}: {once}")
    bench.note(f"{large.describe()}: {ten}")
    bench.target(f"ten times the {what}, time", ten.seconds / once.seconds, at_most=11)
    memory = ten.peak_megabytes / once.peak_megabytes
    bench.target(f"ten times the {what}, memory", memory, at_most=11)
