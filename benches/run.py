"""Measures reqlens beside its peers. docs/performance.md has the method and the figures."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

import tools
from bench import Bench
from inputs import Inputs
from rows import ROWS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all)")
    parser.add_argument(
        "--binary",
        type=Path,
        default=os.environ.get("REQLENS"),
        help="the reqlens to measure (default: $REQLENS, or else a fresh release build)",
    )
    parser.add_argument("--needs", type=int, default=50_000, help="default: %(default)s")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row `{unknown[0]}`; choose from {', '.join(ROWS)}")
    if arguments.needs < 1:
        parser.error("--needs must be at least 1")
    if arguments.binary and not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file")

    reqlens = arguments.binary.resolve() if arguments.binary else tools.build()
    print(
        f"{tools.version(reqlens)}, Python {platform.python_version()}, "
        f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.2f}"
    )
    with tempfile.TemporaryDirectory(prefix="reqlens-bench-") as scratch:
        os.environ["REQLENS_CACHE_DIR"] = str(Path(scratch, "cache"))
        bench = Bench(reqlens, Inputs(Path(scratch).resolve()), arguments.needs)
        for name in arguments.rows or ROWS:
            print(f"\n{name}", flush=True)
            ROWS[name](bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
