import random
from collections.abc import Iterator
from functools import partial

from ..harness.bench import MEMORY_LIMIT_MIB, THREADS, Bench, afresh
from ..harness.data import DEFLATE, LOGS, NONE, PAIRS, SNAPPY, Storage
from ..harness.programs import race, run
from ..harness.results import Failure, Figure, Row, require_equal, versus
from .commands import figures

TITLE = "Sort, merge and get against Hadoop"
NOTE = (
    "seqtool against the warm JVM: `SequenceFile.Sorter` with the same memory, a tenth of the "
    "input; a loop from `Reader` to `Writer`; and `MapFile.Reader.get()` on random keys, in a "
    "MapFile that seqtool built. The last two columns are the library's `seqfile_map_get_many()` "
    "and, on one thread, `seqfile_map_get()`."
)

LEAST_SORT_MEMORY = 1 << 20


def sort(bench: Bench, megabytes: int, storage: Storage) -> list[Figure]:
    size = bench.megabytes(megabytes)
    memory = max(size // 10, LEAST_SORT_MEMORY)
    file = bench.hadoop_file(PAIRS, size, storage)
    ours, theirs = bench.scratch / "ours.seq", bench.scratch / "theirs.seq"
    warm_up = bench.hadoop_file(PAIRS, size // 10, storage)
    bench.hadoop("sort", warm_up, theirs, memory // 10)
    command = bench.writing(ours, "sort", file, "--memory", memory, "--temp-dir", bench.scratch)
    samples = race(
        afresh(ours, bench.command(*command)),
        afresh(theirs, partial(bench.hadoop, "sort", file, theirs, memory)),
    )
    bench.require_same_records(ours, theirs)
    return figures(samples, 4, round(memory / 2**20 + MEMORY_LIMIT_MIB, 1))


def rewrite(bench: Bench, verb: str, size: int, parts: int, codec: str) -> list[Figure]:
    folder = bench.copies(bench.hadoop_file(LOGS, size, DEFLATE), parts)
    ours, theirs = bench.scratch / "ours.seq", bench.scratch / "theirs.seq"
    samples = race(
        afresh(ours, bench.command(*bench.writing(ours, verb, folder, "--codec", codec))),
        afresh(theirs, partial(bench.hadoop, "convert", theirs, codec, *sorted(folder.iterdir()))),
    )
    bench.require_same_records(ours, theirs)
    return figures(samples)


def get(bench: Bench, storage: Storage, count: int) -> list[Figure]:
    size = bench.megabytes(160)  # five times what the map caches
    map_file, key_file = bench.scratch / "map", bench.scratch / "keys"
    source = bench.hadoop_file(PAIRS, size, NONE)
    run(*bench.writing(map_file, "sort", source, "--map", *storage.options))
    lines = bench.plain(PAIRS, size).read_text().splitlines(keepends=True)
    wanted = random.Random(0).choices(lines, k=bench.scaled(count))
    keys = [line.partition("\t")[0] for line in wanted]
    key_file.write_text("".join(f"{key}\n" for key in keys))

    command = bench.seqtool("get", map_file, "-")
    if run(*command, stdin=key_file).stdout != "".join(wanted):
        raise Failure("seqtool get printed other records than those asked for")
    seqtool, together, singly, hadoop = race(
        bench.command(*command, stdin=key_file),
        partial(bench.driver, "get", map_file, key_file, "get_many", THREADS),
        partial(bench.driver, "get", map_file, key_file, "get", 1),
        partial(bench.hadoop, "get", map_file, key_file),
    )
    require_equal("the values", hadoop.outcome, together.outcome, singly.outcome)
    return [
        *figures([seqtool, hadoop], 3),
        versus("get_many vs Hadoop", together, hadoop, 3),
        versus("Single gets vs Hadoop", singly, hadoop),
    ]


def rows(bench: Bench) -> Iterator[Row]:
    for megabytes, storage in (160, NONE), (100, SNAPPY), (64, DEFLATE):
        yield Row(f"sort {megabytes} MB {storage}", partial(sort, bench, megabytes, storage))
    large, small = bench.megabytes(8), 10_000
    yield Row("convert deflate to snappy", partial(rewrite, bench, "convert", large, 8, "snappy"))
    yield Row("merge 4 large files", partial(rewrite, bench, "merge", large, 4, "deflate"))
    many = bench.scaled(1000)
    yield Row("merge 1,000 small files", partial(rewrite, bench, "merge", small, many, "deflate"))
    for storage, count in (NONE, 20_000), (SNAPPY, 4000), (DEFLATE, 2000):
        yield Row(f"get {storage}", partial(get, bench, storage, count))
