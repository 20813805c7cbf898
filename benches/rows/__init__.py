"""The rows. To add one, write a module with a `run(bench)` and list it here."""

from collections.abc import Callable

from bench import Bench
from rows import additions, keystroke, queries, reports

ROWS: dict[str, Callable[[Bench], None]] = {
    "keystroke": keystroke.run,
    "queries": queries.run,
    "reports": reports.run,
    "additions": additions.run,
}
