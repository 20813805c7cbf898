"""Compares `reqlens audit` with a reference built on `ast`, over Python's standard library.

    REQLENS=target/debug/reqlens python3 tests/reference/audit_python.py [--without-tests]

The library is copied to a temporary folder, so that no ignore file or virtual environment around
it has a say in which classes count as defined.
"""

import argparse
import ast
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

NOT_THE_LIBRARY = {"site-packages", "dist-packages", "__pycache__", "_build"}
TEST_FOLDERS = {"test", "tests", "idle_test"}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
CLASS_NAME = re.compile(r"[A-Z][A-Za-z0-9_]+")
CLASS_LINE = re.compile(r"^[ \t]*class[ \t]+(\w+)", re.MULTILINE)


@dataclass
class Facts:
    parsed: bool = True
    behavioural: bool = False
    raised: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)


@dataclass
class Catalogue:
    needs: dict[str, Json] = field(default_factory=dict)
    citing: dict[str, list[str]] = field(default_factory=dict)

    def add(self, *, cites: tuple[str, ...] = (), **fields: str) -> None:
        # IDs run downwards, so that the order in the file is not the sorted one.
        identifier = f"CREQ_{99999 - len(self.needs)}"
        blank = {"id": identifier, "type": "comp_req", "title": "a need", "content": ""}
        self.needs[identifier] = blank | fields
        for path in cites:
            self.citing.setdefault(path, []).append(identifier)

    def prose(self) -> str:
        return "\n".join(f"{need['title']}\n{need['content']}" for need in self.needs.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--without-tests", action="store_true", help="skip the library's tests")
    arguments = parser.parse_args()
    binary = shutil.which(os.environ.get("REQLENS", ""))
    if binary is None:
        parser.error("set REQLENS to the path of the reqlens binary")

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        paths = copy_library(
            root, NOT_THE_LIBRARY | (TEST_FOLDERS if arguments.without_tests else set())
        )
        files = {path: read_facts((root / path).read_bytes()) for path in paths}
        catalogue = invent_catalogue(root, files)
        (root / "needs.json").write_text(json.dumps({"needs": catalogue.needs}), encoding="utf-8")
        answers = audit(binary, root, paths)
    return compare(files, catalogue, answers)


def copy_library(root: Path, left_out: set[str]) -> list[str]:
    library = Path(sysconfig.get_path("stdlib"))
    paths = []
    for folder, subfolders, names in os.walk(library):
        subfolders[:] = [name for name in subfolders if name not in left_out]
        for source in (Path(folder, name) for name in names if name.endswith(".py")):
            relative = source.relative_to(library)
            (root / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, root / relative)
            paths.append(relative.as_posix())
    return sorted(paths)


def read_facts(source: bytes) -> Facts:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source)
    except (SyntaxError, ValueError):
        # A file with a syntax error still lends its classes to the others.
        return Facts(parsed=False, defined=set(CLASS_LINE.findall(source.decode("latin-1"))))
    facts = Facts()
    for node in ast.walk(tree):
        if isinstance(node, FUNCTIONS):
            docstrings = ast.get_docstring(node, clean=False) is not None
            facts.behavioural |= len(node.body) - docstrings > 2
        elif isinstance(node, ast.ClassDef):
            facts.defined.add(node.name)
            facts.behavioural |= sum(isinstance(child, FUNCTIONS) for child in node.body) >= 2
        elif isinstance(node, ast.Raise):
            facts.behavioural = True
            if name := literal_class(node.exc):
                facts.raised.add(name)
    return facts


def literal_class(raised: ast.expr | None) -> str | None:
    match raised:
        case ast.Call(func=ast.Attribute(value=inner, attr="with_traceback")):
            return literal_class(inner)
        case ast.Call(func=ast.Name(id=name)) if CLASS_NAME.fullmatch(name):
            return name
    return None


def invent_catalogue(root: Path, files: dict[str, Facts]) -> Catalogue:
    """Cites most files and names most classes, in each of the ways that `audit` accepts."""
    catalogue = Catalogue()
    paths = list(files)
    for index, path in enumerate(paths):
        match index % 6:
            case 0:
                catalogue.add(cites=(path,), source_doc=path)
            case 1:
                catalogue.add(cites=(path,), source_doc=str(root / path))
            case 2:
                catalogue.add(cites=(path,), source_doc=f"./elsewhere/..//{path}")
            case 3:
                earlier = paths[index - 3]
                catalogue.add(cites=(path, earlier), source_doc=f"{path}, {earlier}")
            case 4:
                catalogue.add(source_doc=f"{path}i")
    raised = sorted({name for facts in files.values() for name in facts.raised})
    for index, name in enumerate(raised):
        match index % 5:
            case 0:
                catalogue.add(title=f"signals {name}")
            case 1:
                catalogue.add(content=f"it shall signal ``{name}``.", status="rejected")
            case 2:
                catalogue.add(content=f"it shall signal my{name}s.")
            case 3:
                catalogue.add(content=f"it shall signal {name.lower()}.")
    return catalogue


def expected_verdict(
    path: str, facts: Facts, citing: list[str], defined: set[str], prose: str
) -> Json:
    own = facts.raised & defined
    covered = {name for name in own if name in prose}
    is_cited, is_covered = bool(citing), covered == own
    overall = "pass" if is_cited and is_covered else "fail"
    return {
        "source_file": path,
        "language": "python",
        "classification": "behavioral" if facts.behavioural else "non-behavioral",
        "file_coverage": {
            "passed": is_cited if facts.behavioural else None,
            "citing_creqs": sorted(citing),
        },
        "raise_site_coverage": {
            "total": len(facts.raised),
            "project_defined": len(own),
            "covered": sorted(covered),
            "uncovered": sorted(own - covered),
            "external": sorted(facts.raised - own),
            "passed": is_covered if facts.behavioural else None,
        },
        "overall": overall if facts.behavioural else "skipped",
        "blockers": [],
    }


def audit(binary: str, root: Path, paths: list[str]) -> list[Json]:
    command = [binary, "audit", "--root", str(root), "--needs", str(root / "needs.json"), *paths]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=False)
    sys.stderr.write(done.stderr)
    # The catalogue leaves gaps on purpose, so any other code is a fault.
    if done.returncode != 1 or "panicked" in done.stderr:
        sys.exit(f"reqlens audit ended with code {done.returncode}; expected 1, and no panic")
    answers = list(json_values(done.stdout))
    if [answer["source_file"] for answer in answers] != paths:
        sys.exit("reqlens audit did not print one object for each file, in order")
    return answers


def json_values(text: str) -> Iterator[Json]:
    decoder, start, position = json.JSONDecoder(), re.compile(r"\S"), 0
    while found := start.search(text, position):
        value, position = decoder.raw_decode(text, found.start())
        yield value


def compare(files: dict[str, Facts], catalogue: Catalogue, answers: list[Json]) -> int:
    defined = {name for facts in files.values() for name in facts.defined}
    prose = catalogue.prose()
    verdicts: Counter[str] = Counter()
    disagreements = 0
    for (path, facts), answer in zip(files.items(), answers, strict=True):
        if not facts.parsed:
            print(f"ast cannot parse {path}; reqlens says {answer['overall']}")
            continue
        expected = expected_verdict(path, facts, catalogue.citing.get(path, []), defined, prose)
        verdicts[expected["overall"]] += 1
        # As text, because the order of the fields is part of the format.
        if json.dumps(answer) != json.dumps(expected):
            disagreements += 1
            print(f"DIFFERS {path}")
            print(f"  ast:     {json.dumps(expected)}\n  reqlens: {json.dumps(answer)}")
    compared = verdicts.total()
    tally = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
    print(f"compared {compared} files ({tally}); ast cannot parse {len(files) - compared}")
    print(f"audit reference: {compared - disagreements} passed, {disagreements} failed")
    if len(verdicts) < 3:
        sys.exit("the comparison is too weak: pass, fail and skipped must all occur")
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
