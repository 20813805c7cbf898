"""From a keystroke to its published diagnostics, beside `ruff server` on the same edits."""

import re
import time
from collections.abc import Iterator

import tools
from bench import Bench, percentile
from client import Timed, serve

PAUSE_SECONDS = 0.01

# Each is typed above a method. Nothing closes brackets or quotes for the typist.
SNIPPETS = (
    "def scaled(self, factor):\n"
    "        if factor < 0:\n"
    '            raise DivisionByZero(f"bad factor {factor!r}")\n'
    "        return self * factor",
    '# @spec {id}\n    def digits(self):\n        """Count the digits."""\n'
    "        return len([d for d in self._int if d != '0'])",
    "class RangeError(DecimalException):\n        limits = {'low': (0, 1), 'high': (9, 10)}",
)
PLACES = 6


def run(bench: Bench) -> None:
    project = bench.inputs.project(bench.needs)
    ruff = tools.peer("ruff")
    file = project.large_file
    text = file.read_text(encoding="utf-8")
    ours: list[Timed] = []
    theirs: list[Timed] = []
    with (
        serve([bench.reqlens, "serve"], project.root) as reqlens,
        serve([ruff, "server"], project.root) as peer,
    ):
        before = reqlens.open(file, text).value
        reqlens.await_index()
        peer.open(file, text)
        turns = [(reqlens, ours), (peer, theirs)]
        for line, column, key in keystrokes(text, project.needs[-1].id):
            # Taking turns gives both the same share of any noise.
            turns.reverse()
            for server, results in turns:
                time.sleep(PAUSE_SECONDS)
                results.append(server.edit(file, line, column, key))

    broken = sum(has_syntax_error(result) for result in theirs)
    if len(ours[-1].value) <= len(before) or not broken or has_syntax_error(theirs[-1]):
        raise RuntimeError("the diagnostics did not follow the edits")
    bench.note(project.describe())
    bench.note(f"{len(ours)} keystrokes in {file.name}, {broken} of them leave a syntax error")
    bench.note(
        f"diagnostics at the end: reqlens {len(ours[-1].value)}, ruff {len(theirs[-1].value)}"
    )
    our_times = [result.milliseconds for result in ours]
    their_times = [result.milliseconds for result in theirs]
    bench.latencies("reqlens", our_times)
    bench.latencies(tools.version(ruff), their_times)
    ratio = percentile(our_times, 95) / percentile(their_times, 95)
    bench.target("p95, reqlens / ruff", ratio, at_most=0.5)


def keystrokes(text: str, need: str) -> Iterator[tuple[int, int, str]]:
    """Line, column and text. Enter brings its indentation along, as in an editor."""
    lines = text.split("\n")
    gaps = [
        number
        for number, line in enumerate(lines[:-1])
        if not line and lines[number + 1].startswith("    def ")
    ]
    # From the bottom up, so that the places still to come do not move.
    for place in reversed(range(PLACES)):
        line, column = gaps[place * (len(gaps) - 1) // (PLACES - 1)], 0
        snippet = SNIPPETS[place % len(SNIPPETS)].replace("{id}", need)
        for key in re.findall(r"\n *|.", f"\n    {snippet}\n"):
            yield line, column, key
            line, column = (line + 1, len(key) - 1) if key[0] == "\n" else (line, column + 1)


def has_syntax_error(result: Timed) -> bool:
    return any(diagnostic.get("code") == "invalid-syntax" for diagnostic in result.value)
