from collections.abc import Iterator
from functools import partial

from ..harness.bench import THREADS, Bench, file_digest
from ..harness.data import LOGS, REAL
from ..harness.programs import NOWHERE, race
from ..harness.results import Figure, Row, require_equal
from .streams import Stream, figures, hadoop_stream

TITLE = "Decompressing a file against Hadoop"
NOTE = (
    "The library's stream and `seqtool decompress` against `CompressionInputStream`, on files "
    "that Hadoop wrote."
)

STREAMS = [
    Stream(LOGS, "deflate", 100, 1),
    Stream(LOGS, "gzip", 100, 1),
    Stream(LOGS, "bzip2", 12, 2),
    Stream(LOGS, "snappy", 200, 1),
    Stream(LOGS, "lz4", 200, 1),
    Stream(LOGS, "zstd", 100, 1),
    Stream(LOGS, "lzo", 100, 1),
    Stream(REAL, "gzip", 32, 1),
]


def measure(bench: Bench, stream: Stream) -> list[Figure]:
    size = bench.megabytes(stream.megabytes)
    plain, file = (
        bench.plain(stream.data, size),
        hadoop_stream(bench, stream.data, size, stream.codec),
    )
    command = bench.seqtool("decompress", file, "-o", "-")
    require_equal("the contents", file_digest(plain), bench.output_digest(*command))
    samples = race(
        partial(bench.driver, "decompress", file, stream.codec, THREADS),
        bench.command(*command),
        partial(bench.hadoop, "decompress", file, NOWHERE, stream.codec),
        partial(bench.driver, "decompress", file, stream.codec, 1),
        partial(bench.driver, "bare-decode", plain, stream.codec),
    )
    require_equal("the sizes", plain.stat().st_size, samples[0].bytes)
    return figures(stream, samples[0].bytes, samples)


def rows(bench: Bench) -> Iterator[Row]:
    for stream in STREAMS:
        yield Row(str(stream), partial(measure, bench, stream))
