"""Hover, completion and definition in a large file, against a large catalogue."""

import json
import random
from dataclasses import dataclass

from bench import Bench, percentile
from client import serve
from inputs import Project, Sources

SAMPLES = 100
TAG = "# @spec "


@dataclass(frozen=True)
class Query:
    label: str
    method: str
    # The line to ask in, with `|` at the cursor.
    line: str
    # A quick answer counts only if it holds this.
    expected: str


def run(bench: Bench) -> None:
    for sources in Sources:
        project = bench.inputs.project(bench.needs, sources)
        bench.note(f"{sources.value}: {project.describe()}")
        times = measure(bench, project)
        for label, milliseconds in times.items():
            bench.latencies(label, milliseconds)
        slowest = max(percentile(milliseconds, 95) for milliseconds in times.values())
        bench.target("slowest p95, ms", slowest, at_most=10)


def measure(bench: Bench, project: Project) -> dict[str, list[float]]:
    file = project.large_file
    text = file.read_text(encoding="utf-8")
    line = text.count("\n")
    times: dict[str, list[float]] = {}
    with serve([bench.reqlens, "serve"], project.root) as server:
        server.open(file, text)
        server.await_index()
        # Each query follows an edit, so that nothing kept from the last one can answer it.
        written = ""
        for query in queries(project):
            previous, written = written, query.line.replace("|", "")
            server.edit(file, line, 0, written, replacing=len(previous))
            method = f"textDocument/{query.method}"
            answer = server.request_at(method, file, line, query.line.index("|"))
            if query.expected not in json.dumps(answer.value):
                raise RuntimeError(f"{query} was answered with {answer.value!r:.500}")
            times.setdefault(query.label, []).append(answer.milliseconds)
    return times


def queries(project: Project) -> list[Query]:
    chance = random.Random(0)
    has_pages = (project.root / "docs" / "conf.py").exists()
    asked = []
    for need in chance.choices(project.needs, k=SAMPLES):
        prefix = need.id[: chance.randint(1, len(need.id))]
        # A title's number is in few others, so the search cannot stop early.
        word = need.title.split()[-1] if chance.random() < 0.5 else need.title.split()[2]
        asked += [
            Query("hover on a tag", "hover", f"{TAG}|{need.id}", need.title),
            Query("hover on a raise", "hover", "raise |InvalidOperation()", "CREQ_"),
            Query("hover on a definition", "hover", "def |_probe(): ...", "CREQ_"),
            Query("completion by ID", "completion", f"{TAG}{prefix}|", prefix),
            Query("completion by title", "completion", f"{TAG}{word}|", word),
            Query("completion, no match", "completion", f"{TAG}{word}zz|", '"items": []'),
            Query("definition", "definition", f"{TAG}|{need.id}", need.page if has_pages else "[]"),
        ]
    return asked
