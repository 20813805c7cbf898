"""Drafts every finding of a project, and builds it with the Sphinx of this interpreter."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.metadata import version
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures" / "sphinx"
REQLENS = os.path.abspath(shutil.which(os.environ["REQLENS"]) or os.environ["REQLENS"])
NEEDS_VERSION = ".".join(version("sphinx-needs").split(".")[:2])
DRAFTABLE = {"uncited-file", "uncovered-raise", "missing-spec-tag"}


class Drafts(unittest.TestCase):
    def test_default(self):
        self.lay("empty", "default")
        self.build()
        needs = self.close_the_loop()
        self.assertIn("@spec R_DOOR_01", self.read("app/door.py"))
        self.assertIn(
            "``check(*args, **kwargs) | type_``", needs["Door signals bad name"]["content"]
        )
        self.assertRegex(
            needs["Door signals LockError"]["content"], r"``key.fits\(self\)`` is\sfalse"
        )
        self.assertIn("1 other raise", needs["Door signals LockError"]["content"])
        self.assertNotIn("[ [", needs["Class signals MarkupError"]["content"])

    def test_the_matrix_builds_as_a_page(self):
        self.lay("empty", "default")
        self.close_the_loop()
        self.write("app/odd_.py", "# reqlens: ignore-file[uncited-file] *a* `b`_ |c| {{ d }}\n")
        self.write("docs/matrix.rst", self.reqlens("matrix", "--format", "rst"))
        self.build()
        page = self.read("docs/_build/html/matrix.html")
        self.assertIn('.html#R_DOOR_01"', page)
        self.assertIn("*a* `b`_ |c| {{ d }}", page)

    def test_no_need_yet(self):
        self.lay("empty")
        self.close_the_loop()

    def test_built_without_a_need(self):
        self.lay("empty")
        self.build()
        self.close_the_loop()

    def test_strict_with_crlf(self):
        self.lay("strict")
        self.use_crlf("docs/software.rst", "app/door.py")
        self.build()
        need = self.close_the_loop()["Door signals JamError"]
        self.assertRegex(need["id"], r"^SWR_DOOR_01\d$")
        self.assertEqual(need["status"], "proposed")
        self.assertEqual(need["satisfies"], ["FEAT_ENTRY_001"])
        self.assertEqual(need["source_doc"], "app/door.py")
        self.assertFalse(need.get("ticket"), "a neighbour's ticket is its own")
        page = self.read("docs/software.rst")
        self.assertIn(f"\r\n     :id: {need['id']}\r\n", page)
        self.assertEqual(page.count("\n"), page.count("\r\n"))

    def test_strict_without_a_neighbour(self):
        self.lay("strict")
        self.write("docs/software.rst", "Software\n========\n")
        need = self.close_the_loop()["Door signals JamError"]
        self.assertEqual((need["safety"], need["satisfies"]), ("QM", ["FEAT_ENTRY_001"]))

    def test_myst_with_crlf(self):
        self.lay("myst")
        self.use_crlf("docs/index.md")
        self.build()
        need = self.close_the_loop()["Door signals JamError"]
        self.assertEqual((need["source_doc"], need["tags"]), ("app/door.py", ["area: entry"]))
        self.assertIn(":::{req} Door signals JamError\r\n", self.read("docs/index.md"))

    def test_myst_without_a_need(self):
        self.lay("myst")
        self.write("docs/index.md", "# Door\n")
        self.close_the_loop()
        self.assertIn("```{req}", self.read("docs/requirements.md"))

    def test_wordy_ids(self):
        self.lay("wordy")
        need = self.close_the_loop()["Door signals JamError"]
        self.assertEqual(need["id"], "comp_req__door__jam_error")

    def test_numbered_ids(self):
        self.lay("numbered")
        ids = sorted(need["id"] for need in self.close_the_loop().values())
        self.assertEqual(ids, [f"REQ-{10 + n:03}" for n in range(len(ids))])

    def test_config_overrides(self):
        self.lay("empty", "default")
        self.write(
            "reqlens.toml",
            """
            [draft]
            type = "spec"
            id = "SPEC_{NAME}_{nnnn}"
            status = "new"
            indent = 2
            file = "docs/drafts/all.rst"
            fields = { links = "R_OPEN_01" }
            """,
        )
        need = self.close_the_loop()["Door signals JamError"]
        self.assertEqual((need["type"], need["status"]), ("spec", "new"))
        self.assertEqual(need["links"], ["R_OPEN_01"])
        self.assertIn("\n  :id: SPEC_DOOR_0001\n", self.read("docs/drafts/all.rst"))

    def test_template_without_source_doc(self):
        self.lay("myst")
        template = "```{spec} {title}\n:id: {id}\n\n{text}\n{placeholder}\n```"
        self.write("reqlens.toml", f"draft.template = {json.dumps(template)}")
        self.assertEqual(self.close_the_loop()["Door signals JamError"]["type"], "spec")

    def close_the_loop(self):
        """Drafts, builds, fills in and builds again. Returns the drafted needs by title."""
        files = sorted(path.relative_to(self.root) for path in self.root.glob("app/**/*.py"))
        # Where there is no need yet, the first run drafts only a first requirement.
        stubs = "".join(self.reqlens("draft", str(path), "--write") for path in [files[0], *files])
        drafted = re.findall(r":id: (\S+)", stubs)
        self.assertEqual(len(drafted), len(set(drafted)))
        needs = self.build()
        self.assertEqual([id_ for id_ in drafted if id_ not in needs], [])

        findings = json.loads(self.reqlens("check", "--format", "json", code=1))["diagnostics"]
        left = [
            (finding["rule"], finding["subject"])
            for finding in findings
            if finding["severity"] in ("warning", "error") or finding["rule"] in DRAFTABLE
        ]
        self.assertCountEqual(left, [("unfinished-draft", id_) for id_ in drafted])

        for page in {
            finding["path"] for finding in findings if finding["rule"] == "unfinished-draft"
        }:
            self.write(page, re.sub(r"TODO\(reqlens\)[^\r\n]*", "it is asked.", self.read(page)))
        self.build()
        self.reqlens("check")
        return {needs[id_]["title"]: needs[id_] for id_ in drafted}

    def lay(self, *layers):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for layer in ("code", *layers):
            for folder in (FIXTURES / layer, FIXTURES / f"{layer}-{NEEDS_VERSION}"):
                if folder.is_dir():
                    shutil.copytree(folder, self.root, dirs_exist_ok=True)

    def build(self):
        # Only a builder that writes pages resolves links and dynamic functions in the text.
        options = ("-WEq", "-b", "html", "-D", "needs_build_json=1")
        self.execute(sys.executable, "-m", "sphinx", *options, "docs", "docs/_build/html")
        built = json.loads(self.read("docs/_build/html/needs.json"))
        # A build without a need writes no version either.
        return built["versions"].get(built["current_version"], {"needs": {}})["needs"]

    def reqlens(self, *args, code=0):
        return self.execute(REQLENS, *args, "--root", ".", code=code)

    def execute(self, *command, code=0):
        result = subprocess.run(
            command, cwd=self.root, capture_output=True, encoding="utf-8", timeout=120, check=False
        )
        self.assertEqual(result.returncode, code, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def use_crlf(self, *paths):
        for path in paths:
            self.write(path, re.sub(r"\r?\n", "\r\n", self.read(path)))

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def write(self, path, text):
        (self.root / path).write_bytes(text.encode())
