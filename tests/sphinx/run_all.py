"""Runs the tests here under each of the given interpreters at once, and adds up the results."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDER = Path(__file__).parent


def run(python):
    command = [python, "-B", "-m", "unittest", "discover", "-v", "-s", FOLDER]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def main(pythons):
    passed = failed = 0
    with ThreadPoolExecutor() as pool:
        for result in pool.map(run, pythons):
            print(result.stdout + result.stderr)
            passed += len(re.findall(r" \.\.\. ok$", result.stderr, re.MULTILINE))
            failures = len(re.findall(r"^(?:FAIL|ERROR): test_", result.stderr, re.MULTILINE))
            failed += max(failures, int(result.returncode != 0))
    print(f"sphinx: {passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
