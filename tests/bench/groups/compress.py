from collections.abc import Iterator
from functools import partial

from ..harness.bench import THREADS, Bench, afresh, file_digest
from ..harness.data import LOGS, RANDOM, REAL
from ..harness.programs import race
from ..harness.results import Figure, Row, require_equal, share
from .streams import EXTENSIONS, Stream, figures

TITLE = "Compressing a file against Hadoop"
NOTE = "The library's stream and `seqtool compress` against `CompressionOutputStream`."

STREAMS = [
    Stream(LOGS, "deflate", 32, 3),
    Stream(LOGS, "gzip", 32, 3),
    Stream(LOGS, "bzip2", 8, 2.5),
    Stream(LOGS, "snappy", 200, 1.6),
    Stream(LOGS, "lz4", 200, 1.6),
    Stream(LOGS, "zstd", 100, 1),
    Stream(LOGS, "lzo", 100, 1),
    Stream(REAL, "gzip", 32, 3),
    Stream(RANDOM, "gzip", 32, 3),
]


def measure(bench: Bench, stream: Stream) -> list[Figure]:
    codec = stream.codec
    plain = bench.plain(stream.data, bench.megabytes(stream.megabytes))
    library, seqtool, hadoop = (bench.scratch / f"{name}{EXTENSIONS[codec]}" for name in "abc")
    samples = race(
        afresh(library, partial(bench.driver, "compress", plain, library, codec, THREADS)),
        afresh(seqtool, bench.command(*bench.writing(seqtool, "compress", plain))),
        afresh(hadoop, partial(bench.hadoop, "compress", plain, hadoop, codec)),
        afresh(library, partial(bench.driver, "compress", plain, library, codec, 1)),
        partial(bench.driver, "bare-encode", plain, codec),
    )
    restored = bench.scratch / "restored"
    bench.hadoop("decompress", library, restored, codec)
    require_equal("the contents", file_digest(plain), file_digest(restored))
    require_equal("our two files", file_digest(library), file_digest(seqtool))
    size = share("Size vs Hadoop's", library.stat().st_size, hadoop.stat().st_size)
    return [*figures(stream, plain.stat().st_size, samples), size]


def rows(bench: Bench) -> Iterator[Row]:
    for stream in STREAMS:
        yield Row(str(stream), partial(measure, bench, stream))
