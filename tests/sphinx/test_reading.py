"""Generated projects, once Sphinx has built them, have the needs that reqlens reads."""

import json
import os
import random
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

REQLENS = os.path.abspath(os.environ["REQLENS"])
SEEDS = range(4)
SETTINGS = [
    "exclude_patterns = ['old', '**/draft_*']",
    "exclude_patterns = ['old/*.rst', 'draft_*']",
    "include_patterns = ['index.rst', 'new/**']",
    "source_suffix = {'.rst': 'restructuredtext', '.txt': 'restructuredtext'}",
]
PAGES = ["index.rst", "new/a.md", "new/draft_b.rst", "old/c.rst", "old/d.md", "e.txt", "draft_f.md"]


def indented(text, first):
    return first + textwrap.indent(text, " " * len(first)).lstrip(" ")


def grid(text):
    rule = "+" + "-" * 52 + "+\n"
    return rule + "".join(f"| {line:50} |\n" for line in text.splitlines()) + rule


class Generator:
    def __init__(self, seed):
        self.random, self.count, self.files = random.Random(seed), 0, {}

    def id(self):
        self.count += 1
        return f"REQ_{self.count:03}"

    def need(self, options=""):
        return f".. req:: Title\n   :id: {self.id()}\n{options}\n   Text.\n"

    def include(self, options):
        name = f"part{self.id()}.inc"
        self.files[name] = f"{self.need()}\n.. MARK\n\n{self.need()}"
        return f".. include:: /{name}\n{options}"

    def nested_include(self):
        name = f"outer{self.id()}.inc"
        self.files[name] = self.include("")
        return f".. include:: /{name}\n"

    def rst(self):
        return [
            self.need(),
            self.need(f"   :delete: {self.random.choice(['true', 'yes', 'false', 'no'])}\n"),
            f".. req:: Without an ID {self.id()}\n",
            indented(self.need(), "- "),
            indented(self.need(), "#. "),
            "Quoted:\n\n" + textwrap.indent(self.need(), "   "),
            "Literal::\n\n" + textwrap.indent(self.need(), "   "),
            ".. code-block:: rst\n\n" + textwrap.indent(self.need(), "   "),
            "..\n" + textwrap.indent(self.need(), "   "),
            ".. note::\n\n" + textwrap.indent(self.need(), "   "),
            self.need() + "\n" + textwrap.indent(self.need(), "   "),
            ".. list-table::\n\n" + indented(self.need(), "   * - "),
            grid(self.need()),
            indented(f".. req:: In a field {self.id()}\n   :id: {self.id()}\n", ":name: "),
            ".. list2need::\n   :types: req, spec\n\n"
            + f"   * ({self.id()}) A\n     * ({self.id()}) B\n",
            self.include(""),
            self.include("   :literal:\n"),
            self.include("   :start-after: .. MARK\n"),
            self.include("   :end-before: .. MARK\n"),
            self.nested_include(),
        ]

    def myst(self):
        def fenced(fence="```"):
            return f"{fence}{{req}} Title\n:id: {self.id()}\n\nText.\n{fence}\n"

        return [
            fenced(),
            fenced(":::"),
            f"```{{req}} Late options {self.id()}\n\n:id: {self.id()}\n```\n",
            f'```{{req}} Title\n---\nid: "{self.id()}"\nstatus: >-\n  open\n---\nText.\n```\n',
            f"```{{req}} Title\n:id: {self.id()}  # remark\n```\n",
            indented(fenced(), "- "),
            textwrap.indent(fenced(), "> ", lambda _: True),
            f"````md\n{fenced()}````\n",
            f"````{{note}}\n{fenced()}````\n",
            f"<!--\n{fenced()}-->\n",
            f"```{{eval-rst}}\n{self.need()}```\n",
        ]

    def page(self, name):
        blocks = self.myst() if name.endswith(".md") else self.rst()
        self.random.shuffle(blocks)
        front = (
            "---\nmyst:\n  enable_extensions: [colon_fence]\n---\n" if name == "new/a.md" else ""
        )
        return front + "Title\n=====\n\n" + "\nBetween.\n\n".join(blocks)


class Reading(unittest.TestCase):
    def test_the_documents_give_the_needs_of_the_build(self):
        for seed in SEEDS:
            with self.subTest(seed=seed), tempfile.TemporaryDirectory() as folder:
                root, generator = Path(folder), Generator(seed)
                files = {name: generator.page(name) for name in PAGES} | generator.files
                files["conf.py"] = f"extensions = ['sphinx_needs', 'myst_parser']\n{SETTINGS[seed]}"
                files["../a.py"] = ""
                for name, text in files.items():
                    (root / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
                    (root / "docs" / name).write_text(text)
                matrix = self.output(root, REQLENS, "matrix", "--format", "json", "--root", ".")
                read = {row["id"]: row["status"] for row in json.loads(matrix)["requirements"]}
                self.output(root, sys.executable, "-m", "sphinx", "-qb", "needs", "docs", "out")
                [built] = json.loads((root / "out/needs.json").read_text())["versions"].values()
                built = {id: need.get("status") or "" for id, need in built["needs"].items()}
                self.assertGreater(len(built), 10)
                self.assertEqual(sorted(read.items() ^ built.items()), [])

    def output(self, root, *command):
        result = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout
