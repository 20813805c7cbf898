"""Measures `reqlens suggest` against a project's own tags.

    python3 benches/suggestions.py BINARY PROJECT ANSWERS

ANSWERS has a row for each tag: file, line, method, capability and requirement heading, with tabs
between. A copy of PROJECT loses its tags, and its comments and specs lose their IDs. Capabilities
are split by their place in alphabetical order: weights are tuned on the even ones only.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

ID = re.compile(r"\(?\b[A-Z][A-Z0-9]+(?:-[A-Z][A-Z0-9]*)*-\d+[a-z]?\b\)?")
SOURCES = {".php", ".js", ".ts", ".vue", ".py"}
SURE, LIKELY = 0.85, 0.70

Place = tuple[str, int]
Answer = tuple[str, str]
Ranking = list[tuple[Answer, float]]


def title(heading: str) -> str:
    return re.sub(r"\W+", "", ID.sub("", heading).removeprefix("Requirement:")).lower()


def read_answers(path: Path) -> dict[Place, set[Answer]]:
    answers: dict[Place, set[Answer]] = defaultdict(set)
    for row in path.read_text().splitlines():
        file, line, _, capability, heading = row.split("\t")
        answers[file, int(line)].add((capability, title(heading)))
    return answers


def copy_stripped(project: Path, copy: Path) -> None:
    """Keeps every line where it is."""
    for folder in ("lib", "src", "openspec"):
        shutil.copytree(project / folder, copy / folder)
    for path in copy.rglob("*"):
        if path.suffix in SOURCES:
            path.write_text(
                ID.sub("", re.sub(r"@spec .*?(?=\*/|$)", "", path.read_text(), flags=re.M))
            )
        elif path.name == "spec.md":
            path.write_text(
                re.sub(
                    r"(?m)^#+ Requirement:.*", lambda line: ID.sub("", line[0]), path.read_text()
                )
            )


def remove(copy: Path, answers: set[Answer]) -> None:
    for path in copy.rglob("spec.md"):
        sections = re.split(r"(?m)^(?=#{2,3} )", path.read_text())
        headings = [section.partition("\n")[0].lstrip("# ") for section in sections]
        kept = [
            s
            for s, h in zip(sections, headings, strict=True)
            if (path.parent.name, title(h)) not in answers
        ]
        if len(kept) < len(sections):
            path.write_text("".join(kept))


def suggest(binary: str, copy: Path, files: list[str]) -> dict[Place, Ranking]:
    command = [
        binary,
        "suggest",
        "--format",
        "json",
        "--root",
        str(copy),
        *(str(copy / file) for file in files),
    ]
    units: list[dict[str, Any]] = json.loads(
        subprocess.run(command, capture_output=True, check=True).stdout
    )["units"]
    return {
        (unit["path"], unit["line"]): [
            ((Path(found["path"]).parent.name, title(found["title"])), found["confidence"])
            for found in unit["suggestions"]
        ]
        for unit in units
    }


def ranking_at(found: dict[Place, Ranking], place: Place) -> Ranking:
    """An answer can give the line of an attribute above the method."""
    file, line = place
    return next((found[file, at] for at in range(line, line + 4) if (file, at) in found), [])


def main() -> None:
    binary, project, answers = sys.argv[1], Path(sys.argv[2]), read_answers(Path(sys.argv[3]))
    capabilities = sorted({capability for right in answers.values() for capability, _ in right})
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "project"
        copy_stripped(project, copy)
        rankings = suggest(binary, copy, sorted({file for file, _ in answers}))
        found = {place: ranking_at(rankings, place) for place in answers}
        # Each set of right answers is taken out in turn, with all else in place.
        without: dict[Place, Ranking] = {}
        specs = {path: path.read_text() for path in copy.rglob("spec.md")}
        for right in {frozenset(right) for right in answers.values()}:
            remove(copy, set(right))
            places = [place for place in answers if answers[place] == right]
            rankings = suggest(binary, copy, sorted({file for file, _ in places}))
            without |= {place: ranking_at(rankings, place) for place in places}
            for path, content in specs.items():
                path.write_text(content)

    print("half      units  top-1  top-3  sure   right  review right  sure without the answer")
    for name, half in (
        ("tuned", capabilities[::2]),
        ("held out", capabilities[1::2]),
        ("all", capabilities),
    ):
        places = [place for place in answers if min(answers[place])[0] in half]
        hits = {place: [answer in answers[place] for answer, _ in found[place]] for place in places}
        best = {
            place: max((confidence for _, confidence in found[place]), default=0)
            for place in places
        }
        sure = [place for place in places if best[place] >= SURE]
        review = [place for place in places if LIKELY <= best[place] < SURE]
        shares = [
            (sum(any(hits[place][:1]) for place in places), len(places)),
            (sum(any(hits[place]) for place in places), len(places)),
            (len(sure), len(places)),
            (sum(hits[place][0] for place in sure), len(sure)),
            (len(review), len(places)),
            (sum(hits[place][0] for place in review), len(review)),
            (
                sum(
                    any(confidence >= SURE for _, confidence in without[place]) for place in places
                ),
                len(places),
            ),
        ]
        print(
            f"{name:9} {len(places):5} ",
            "  ".join(f"{100 * part / max(whole, 1):5.1f}" for part, whole in shares),
        )


if __name__ == "__main__":
    main()
