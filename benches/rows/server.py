"""The server's start, its memory over a long day, and what it does when idle."""

import time

import process
from bench import Bench
from client import serve
from inputs import FEW_NEEDS, Project
from rows.keystroke import SNIPPETS

EDITS = 10_000
IDLE_SECONDS = 10


def start(bench: Bench) -> None:
    for needs in (FEW_NEEDS, bench.needs):
        project = bench.inputs.project(needs, copies=10)
        bench.note(project.describe())
        check: process.Command = [bench.reqlens, "check", "--no-cache", "--root", project.root]
        cold = process.best(check, runs=3)[0].seconds
        # The second raises classes that other files define, so those have to be searched for.
        for name in (project.large_file.name, "email/_header_value_parser.py"):
            first = min(first_diagnostics(bench, project, name) for _ in range(3))
            bench.note(f"{name}: {first:.3f} s; cold check {cold:.3f} s")
            if name == project.large_file.name:
                bench.target(f"start / cold check, {needs:,} needs", first / cold, at_most=0.05)


def first_diagnostics(bench: Bench, project: Project, name: str) -> float:
    file = project.root / "lib0" / name
    text = file.read_text(encoding="utf-8")
    started = time.perf_counter()
    with serve([bench.reqlens, "serve", "--no-cache"], project.root) as server:
        first = server.open(file, text).value
        seconds = time.perf_counter() - started
        server.await_index()
        if first != server.edit(file, 0, 0, "").value:
            raise RuntimeError(f"the first diagnostics of {name} were not complete")
    return seconds


def memory(bench: Bench) -> None:
    project = bench.inputs.project(FEW_NEEDS)
    bench.note(project.describe())
    file = project.large_file
    text = file.read_text(encoding="utf-8")
    line = text.split("\n").index("")
    keys = SNIPPETS[0].replace("\n", " ")
    with serve([bench.reqlens, "serve", "--no-cache"], project.root) as server:
        pid = server.process.pid
        server.open(file, text)
        server.await_index()
        samples = []
        for edit in range(EDITS):
            # Types a line, and then deletes it.
            column = edit % (len(keys) + 1)
            if column < len(keys):
                server.edit(file, line, column, keys[column])
            else:
                server.edit(file, line, 0, "", replacing=column)
            if edit % 100 == 0:
                server.request_at("textDocument/hover", file, line + 1, 0)
                samples.append(process.resident_megabytes(pid))
        peak = process.resident_megabytes(pid, "VmHWM")
        time.sleep(1)
        idle = process.cpu_share(pid, IDLE_SECONDS)
    early, late = max(samples[10:20]), max(samples[-10:])
    bench.note(f"edits 1,000 to 2,000: {early:.1f} MB; the last 1,000 of {EDITS:,}: {late:.1f} MB")
    bench.target("peak, MB", peak, at_most=60)
    bench.target("late / early", late / early, at_most=1.05)
    bench.target("idle, % of a core", idle * 100, at_most=0.05)
