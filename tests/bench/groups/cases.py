"""The files that the groups `read` and `write` share, and the figures that both give."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..harness.bench import MEMORY_LIMIT_MIB, THREADS
from ..harness.data import (
    DEFLATE,
    HUGE,
    LARGE,
    LOGS,
    NONE,
    RANDOM,
    REAL,
    SNAPPY,
    WORDS,
    Data,
    Storage,
)
from ..harness.programs import Contender, race
from ..harness.results import Figure, Sample, memory, rate, require_equal, speedup, versus

SLOW_CODECS = ("deflate", "gzip", "bzip2", "zstd")
DIVISIBLE_MB = 8  # less has too few pieces of work to keep two threads busy


@dataclass(frozen=True)
class Goal:
    megabytes: float  # what Hadoop gets through in about half a second, or enough to time ours
    times_hadoop: float = 2


@dataclass(frozen=True)
class Case:
    data: Data
    storage: Storage
    read: Goal
    write: Goal

    def __str__(self) -> str:
        return f"{self.data.name} {self.storage}"


CASES = [
    Case(LOGS, NONE, Goal(200, 6), Goal(200, 4)),
    Case(LOGS, DEFLATE, Goal(100, 12), Goal(32, 4.5)),
    Case(LOGS, Storage("block", "gzip"), Goal(64), Goal(32)),
    Case(LOGS, Storage("block", "bzip2"), Goal(12, 3), Goal(8, 3)),
    Case(LOGS, SNAPPY, Goal(200, 4), Goal(100, 3)),
    Case(LOGS, Storage("block", "lz4"), Goal(200, 6), Goal(100, 3)),
    Case(LOGS, Storage("block", "zstd"), Goal(100), Goal(32)),
    Case(LOGS, Storage("block", "lzo"), Goal(100), Goal(100)),
    Case(LOGS, Storage("record", "deflate"), Goal(32, 2.5), Goal(8, 2.5)),
    Case(LOGS, Storage("record", "gzip"), Goal(8), Goal(8)),
    Case(LOGS, Storage("record", "bzip2"), Goal(0.2), Goal(0.1)),
    Case(LOGS, Storage("record", "snappy"), Goal(32), Goal(32)),
    Case(LOGS, Storage("record", "lz4"), Goal(32), Goal(32)),
    Case(LOGS, Storage("record", "zstd"), Goal(2), Goal(1)),
    Case(LOGS, Storage("record", "lzo"), Goal(32), Goal(32)),
    Case(WORDS, NONE, Goal(24, 25), Goal(24, 10)),
    Case(WORDS, DEFLATE, Goal(12, 45), Goal(8, 6)),
    Case(WORDS, SNAPPY, Goal(24, 15), Goal(24, 6)),
    Case(LARGE, NONE, Goal(100), Goal(100)),
    Case(LARGE, DEFLATE, Goal(64), Goal(16)),
    Case(LARGE, Storage("record", "snappy"), Goal(100), Goal(100)),
    Case(HUGE, NONE, Goal(200), Goal(200)),
    Case(HUGE, DEFLATE, Goal(100), Goal(40)),
    Case(RANDOM, DEFLATE, Goal(32), Goal(16)),
    Case(RANDOM, SNAPPY, Goal(100), Goal(100)),
    Case(REAL, DEFLATE, Goal(32), Goal(16)),
    Case(REAL, SNAPPY, Goal(64), Goal(64)),
    Case(REAL, Storage("block", "zstd"), Goal(64), Goal(32)),
]


@dataclass(frozen=True)
class Timings:
    two_threads: Sample
    one_thread: Sample
    hadoop: Sample
    bare: Sample | None = None


def time_case(
    case: Case, ours: Callable[[int], Sample], hadoop: Contender, bare: Contender
) -> Timings:
    """`ours` takes the number of threads."""
    contenders: list[Contender] = [partial(ours, THREADS), partial(ours, 1), hadoop]
    if case.storage == NONE:
        # These are bound by the page cache, whose fresh memory is slow for the first few runs.
        samples = race(*contenders, enough_seconds=3)
    else:
        samples = race(*contenders, bare)
    require_equal("the records", *(sample.outcome for sample in samples[: len(contenders)]))
    return Timings(*samples)


def figures(case: Case, goal: Goal, size: int, timings: Timings) -> list[Figure]:
    ours, alone, bare = timings.two_threads, timings.one_thread, timings.bare
    on_logs = case.data == LOGS
    should_double = on_logs and case.storage.codec in SLOW_CODECS and goal.megabytes >= DIVISIBLE_MB
    return [
        rate("Library", size, ours),
        rate("Hadoop", size, timings.hadoop),
        versus("vs Hadoop", ours, timings.hadoop, goal.times_hadoop),
        speedup("2 threads vs 1", ours, alone, 1.8 if should_double else None),
        memory("Memory", ours, None if case.data == HUGE else MEMORY_LIMIT_MIB),
        *([speedup("1 thread vs bare", alone, bare, 0.8 if on_logs else None)] if bare else []),
    ]
