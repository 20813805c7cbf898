"""What a row is given, and how it reports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inputs import Inputs


@dataclass
class Bench:
    reqlens: Path
    inputs: Inputs
    needs: int
    missed: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        print(f"  {text}", flush=True)

    def latencies(self, label: str, milliseconds: Sequence[float]) -> None:
        p50, p95 = percentile(milliseconds, 50), percentile(milliseconds, 95)
        self.note(f"{label:<24} p50 {p50:6.2f}  p95 {p95:6.2f}  max {max(milliseconds):7.2f} ms")

    def target(self, label: str, value: float, *, at_most: float) -> None:
        is_met = value <= at_most
        self.note(f"{label}: {value:.3g} (at most {at_most:g}: {'met' if is_met else 'MISSED'})")
        if not is_met:
            self.missed.append(label)


def percentile(samples: Sequence[float], percent: int) -> float:
    """By nearest rank, so the result is a time that was really measured."""
    return sorted(samples)[math.ceil(len(samples) * percent / 100) - 1]
