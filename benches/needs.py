"""Invents needs, and writes them as Sphinx-Needs 9 would and as its users do."""

import json
import random
import textwrap
from dataclasses import dataclass
from pathlib import Path

PAGE_SIZE = 100
HEADING_LINES = 3

SUBJECTS = ("parser", "scheduler", "cache", "session", "encoder", "gateway", "journal", "router")
VERBS = ("validates", "rejects", "stores", "retries", "reports", "rounds", "merges", "streams")
OBJECTS = ("headers", "payloads", "records", "operands", "tokens", "frames", "paths", "digits")
EXCEPTIONS = ("InvalidOperation", "ParseError", "HTTPError", "BadZipFile", "PicklingError")

CONF_PY = """\
project = "Benchmark"
extensions = ["sphinx_needs"]
needs_types = [{"directive": "comp_req", "title": "Component Requirement", "prefix": "CREQ_"}]
needs_fields = {"source_doc": {"schema": {"type": "string"}}}
needs_links = {"satisfies": {"incoming": "satisfied by", "outgoing": "satisfies"}}
"""

# A default build writes every one of these into every need.
DEFAULT_FIELDS: dict[str, object] = {
    **dict.fromkeys(("arch", "constraints_results", "parts"), {}),  # noqa: RUF024
    **dict.fromkeys(  # noqa: RUF024
        ("constraints", "links", "links_back", "parent_needs", "parent_needs_back", "tags"), []
    ),
    **dict.fromkeys(("has_dead_links", "has_forbidden_dead_links", "jinja_content"), False),
    **dict.fromkeys(("is_external", "is_import", "is_modified"), False),
    **dict.fromkeys(("completion", "constraints_error", "duration", "external_url", "layout")),
    **dict.fromkeys(("post_content", "post_template", "pre_content", "pre_template", "template")),
    **dict.fromkeys(("parent_need", "signature", "style")),
    "constraints_passed": True,
    "doctype": ".rst",
    "external_css": "external_link",
    "modifications": 0,
    "satisfies_back": [],
    "status": "approved",
    "type": "comp_req",
    "type_name": "Component Requirement",
}


@dataclass(frozen=True)
class Need:
    id: str
    title: str
    content: str
    source_doc: str
    satisfies: str
    page: str

    def directive(self) -> str:
        return (
            f".. comp_req:: {self.title}\n"
            f"   :id: {self.id}\n"
            "   :status: approved\n"
            f"   :source_doc: {self.source_doc}\n"
            f"   :satisfies: {self.satisfies}\n\n"
            f"{textwrap.indent(self.content, '   ')}\n\n"
        )


def invent(count: int, files: list[str]) -> list[Need]:
    """The same needs on every run. They cite the files in turn; one in 50 names an exception."""
    choose = random.Random(0).choice
    needs: list[Need] = []
    for index in range(count):
        subject, verb, thing = choose(SUBJECTS), choose(VERBS), choose(OBJECTS)
        outcome = f"signal ``{choose(EXCEPTIONS)}``" if index % 50 == 0 else "log a warning"
        identifier = f"CREQ_{subject}_{index:06}"
        needs.append(
            Need(
                id=identifier,
                title=f"The {subject} {verb} {thing} of profile {index}",
                content=(
                    f"The {subject} component shall {outcome} when the {thing} that it\n"
                    f"{verb} exceed the limit of profile {index}, and leave the {choose(OBJECTS)}\n"
                    f"that the {choose(SUBJECTS)} has already accepted as they were."
                ),
                source_doc=files[index % len(files)],
                satisfies=needs[index // 10].id if needs else "",
                page=f"page_{index // PAGE_SIZE:04}",
            )
        )
    return needs


def write_json(file: Path, needs: list[Need]) -> None:
    satisfied_by: dict[str, list[str]] = {}
    for need in needs:
        satisfied_by.setdefault(need.satisfies, []).append(need.id)
    # Every directive has the same number of lines.
    height = needs[0].directive().count("\n")
    built = {
        need.id: DEFAULT_FIELDS
        | {
            "id": need.id,
            "title": need.title,
            "content": need.content,
            "source_doc": need.source_doc,
            "satisfies": need.satisfies.split(),
            "satisfies_back": satisfied_by.get(need.id, []),
            "docname": need.page,
            "lineno": HEADING_LINES + 1 + index % PAGE_SIZE * height,
            "section_name": need.page,
            "sections": [need.page],
        }
        for index, need in enumerate(needs)
    }
    creator = {"program": "sphinx_needs", "version": "9.1.0"}
    version = {"creator": creator, "needs": built, "needs_amount": len(built)}
    envelope = {"current_version": "", "project": "Benchmark", "versions": {"": version}}
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(envelope, sort_keys=True))


def write_pages(docs: Path, needs: list[Need]) -> None:
    docs.mkdir(parents=True, exist_ok=True)
    (docs / "conf.py").write_text(CONF_PY)
    (docs / "index.rst").write_text(heading("Benchmark") + ".. toctree::\n   :glob:\n\n   page_*\n")
    for start in range(0, len(needs), PAGE_SIZE):
        page = needs[start].page
        directives = "".join(need.directive() for need in needs[start : start + PAGE_SIZE])
        (docs / f"{page}.rst").write_text(heading(page) + directives)


def heading(title: str) -> str:
    return f"{title}\n{'=' * len(title)}\n\n"
