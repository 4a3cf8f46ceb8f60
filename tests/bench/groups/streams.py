"""What the groups `compress` and `decompress` share."""

from dataclasses import dataclass
from pathlib import Path

from ..harness.bench import MEMORY_LIMIT_MIB, Bench
from ..harness.data import Data
from ..harness.results import Figure, Sample, memory, rate, speedup, versus

EXTENSIONS = {
    "deflate": ".deflate",
    "gzip": ".gz",
    "bzip2": ".bz2",
    "snappy": ".snappy",
    "lz4": ".lz4",
    "zstd": ".zst",
    "lzo": ".lzo_deflate",
}


@dataclass(frozen=True)
class Stream:
    data: Data
    codec: str
    megabytes: int
    times_hadoop: float

    def __str__(self) -> str:
        return f"{self.data.name} {self.codec}"


def hadoop_stream(bench: Bench, data: Data, size: int, codec: str) -> Path:
    """A codec file that Hadoop wrote."""
    plain = bench.plain(data, size)
    return bench.cached(
        plain.with_name(plain.name + EXTENSIONS[codec]),
        lambda path: bench.hadoop("compress", plain, path, codec),
    )


def figures(stream: Stream, size: int, samples: list[Sample]) -> list[Figure]:
    library, seqtool, hadoop, one_thread, bare = samples
    return [
        rate("Library", size, library),
        rate("Hadoop", size, hadoop),
        versus("vs Hadoop", library, hadoop, stream.times_hadoop),
        versus("seqtool vs Hadoop", seqtool, hadoop, stream.times_hadoop),
        memory("Memory", seqtool, MEMORY_LIMIT_MIB),
        speedup("1 thread vs bare", one_thread, bare),
    ]
