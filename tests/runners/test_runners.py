"""In each project, FR-001's test passes, FR-002's fails, and FR-003's is skipped.

Of the raises, only the one on a line that says `never` is not run.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECTS = Path(__file__).resolve().parents[2] / "fixtures" / "runners"
NODE_MODULES = Path(os.environ["NODE_MODULES"])
SPEC = "- **FR-001**: Opens.\n- **FR-002**: Shuts.\n- **FR-003**: Locks.\n"


class Runners(unittest.TestCase):
    def test_pytest_with_xdist(self):
        self.lay("pytest")
        reports = "--junitxml r.xml --cov door --cov-report xml --cov-report lcov"
        self.execute(sys.executable, *f"-m pytest -n 2 --reruns 1 {reports}".split())
        self.assert_verdicts()
        self.assert_unexercised("coverage.xml")
        self.assert_unexercised("coverage.lcov")

    def test_googletest(self):
        self.lay("googletest")
        self.execute(*["g++", "door_test.cpp", "-lgtest", "-lgtest_main", "-pthread", "-o", "run"])
        self.execute("./run", "--gtest_output=xml:r.xml")
        self.assert_verdicts()

    def test_nextest(self):
        self.lay("nextest")
        options = "--no-fail-fast --offline --config-file nextest.toml --target-dir target"
        self.execute("cargo", "nextest", "run", *options.split())
        self.assert_verdicts("target/nextest/default/r.xml")

    def test_jest(self):
        self.lay("script")
        (self.root / "node_modules").symlink_to(NODE_MODULES)
        self.execute(NODE_MODULES / ".bin/jest", "--reporters=jest-junit", "--coverage")
        self.assert_verdicts("junit.xml")
        self.assert_unexercised("coverage/lcov.info")

    def test_vitest(self):
        self.lay("script")
        options = "run --globals --reporter=junit --outputFile=r.xml"
        self.execute(NODE_MODULES / ".bin/vitest", *options.split())
        self.assert_verdicts()

    def test_node(self):
        self.lay("script")
        test = self.root / "door.test.js"
        header = 'const { describe, it } = require("node:test");\n'
        test.write_text(header + test.read_text())
        options = "--test --test-reporter=junit --test-reporter-destination=r.xml door.test.js"
        self.execute("node", *options.split())
        self.assert_verdicts()

    def test_go(self):
        self.lay("go")
        self.execute(*["gotestsum", "--junitfile", "r.xml", "--", "-coverprofile=c.out", "./..."])
        self.assert_verdicts()
        self.assert_unexercised("c.out")

    def test_phpunit(self):
        self.lay("phpunit")
        self.execute("phpunit", "--log-junit", "r.xml", "tests")
        self.assert_verdicts()

    def test_jacoco(self):
        self.lay("jacoco")
        names = ["org.jacoco.core", "org.jacoco.report", "asm", "asm-commons", "asm-tree"]
        path = ":".join(["out", *(f"/usr/share/java/{name}.jar" for name in names)])
        self.execute("javac", "-cp", path, "-d", "out", "src/hall/Door.java", "tools/Measure.java")
        self.execute("java", "-cp", path, "Measure")
        self.assert_unexercised("jacoco.xml")

    def lay(self, name):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve() / "project"
        self.log = ""
        shutil.copytree(PROJECTS / name, self.root)
        (self.root / "requirements.md").write_text(SPEC)
        (self.root / "reqlens.toml").write_text("error_values = true\n")

    def execute(self, *command):
        result = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)
        self.log += result.stdout[-1500:] + result.stderr[-1500:]
        return result.stdout

    def reqlens(self, *arguments):
        output = self.execute(os.environ["REQLENS"], *arguments, "--format", "json")
        self.assertTrue(output, self.log)
        return json.loads(output)

    def assert_verdicts(self, report="r.xml"):
        matrix = self.reqlens("matrix", "--junit", report)
        verdicts = [row["verdict"] for row in matrix["requirements"]]
        expected = (["verified", "failed", "not run"], [])
        xml = (self.root / report).read_text()
        self.assertEqual((verdicts, matrix["unmatched_failures"]), expected, xml)

    def assert_unexercised(self, report):
        found = self.reqlens("check", "--coverage", report)["diagnostics"]
        found = [it for it in found if it["rule"] == "unexercised-raise"]
        lines = [(self.root / it["path"]).read_text().splitlines()[it["line"] - 1] for it in found]
        self.assertEqual(["never" in line for line in lines], [True], self.log)
