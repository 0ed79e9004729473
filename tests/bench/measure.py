"""Timing of rival implementations, and checks on their answers."""

import gc
import math
import time
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np

Work = Callable[[], Any]


class WrongAnswer(Exception):
    """A timed answer disagrees with brute force or with the peer's."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: Any

    @property
    def each(self) -> float:
        """Seconds a query, for an answer with one entry a query."""
        return self.seconds / len(self.answer)


def timed(work: Work) -> Timing:
    """Runs the work once. Work that must leave out its own set-up returns a Timing itself."""
    gc.disable()
    start = time.perf_counter()
    answer = work()
    seconds = time.perf_counter() - start
    gc.enable()
    return answer if isinstance(answer, Timing) else Timing(seconds, answer)


def race(budget: float, *rivals: Work) -> list[Timing]:
    """Each rival's best time over the interleaved rounds that fit in `budget` seconds (one at least)."""
    deadline = time.perf_counter() + budget
    best = [Timing(math.inf, None)] * len(rivals)
    while True:
        best = [min(old, timed(rival), key=lambda timing: timing.seconds) for old, rival in zip(best, rivals)]
        if time.perf_counter() >= deadline:
            return best


def expect_close(what: str, ours: Any, theirs: Any, relative: float = 1e-9, absolute: float = 1e-12) -> None:
    if np.shape(ours) != np.shape(theirs) or not np.allclose(ours, theirs, relative, absolute):
        raise WrongAnswer(f"{what}: auraknn gave {np.ravel(ours)[:5]}, expected {np.ravel(theirs)[:5]}")


def expect_same_start(what: str, ours: Timing, theirs: Timing) -> None:
    """Compares the queries that both sides ran, allowing for a peer that works in single precision."""
    count = min(len(ours.answer), len(theirs.answer))
    expect_close(what, ours.answer[:count], theirs.answer[:count], 1e-4, 1e-6)
