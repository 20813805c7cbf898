"""What a process costs: time, processor time and memory."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

RUNS = 5

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:6.3f} s, CPU {self.cpu_seconds:6.3f} s, {self.peak_megabytes:4.0f} MB"
        )


# A child's peak starts at its parent's size, so a small process starts it and reports.
LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - started
print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def cost(command: Command) -> Cost:
    """Exit code 1 means findings; any higher one is an error."""
    output = subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *command])
    code, seconds, cpu_seconds, kibibytes = map(float, output.split())
    if code not in (0, 1):
        raise RuntimeError(f"{' '.join(map(str, command))} exited with {code:.0f}")
    return Cost(seconds, cpu_seconds, kibibytes * 1024 / 1e6)


def best(
    *commands: Command, runs: int = RUNS, before: Callable[[], None] = lambda: None
) -> list[Cost]:
    """The commands run in turns, so that a change in the machine's load falls on all."""
    rounds = []
    for _ in range(runs):
        before()
        rounds.append([cost(command) for command in commands])
    return [min(costs, key=lambda it: it.seconds) for costs in zip(*rounds, strict=True)]


def resident_megabytes(pid: int, field: str = "VmRSS") -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def cpu_share(pid: int, seconds: float) -> float:
    """How much of one core all of a process's threads take while this waits."""

    def used() -> float:
        threads = Path(f"/proc/{pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    before = used()
    time.sleep(seconds)
    return max(used() - before, 0) / seconds


def cores() -> int:
    return len(os.sched_getaffinity(0))
