import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..harness.bench import THREADS, Bench, afresh, file_digest
from ..harness.data import LOGS, REAL, Data
from ..harness.programs import race, run
from ..harness.results import Figure, Row, Sample, duration, require_equal, share, versus
from . import jobs
from .jobs import JOBS
from .streams import EXTENSIONS

TITLE = "seqtool against other tools"
NOTE = "Whole commands on both sides, each with two threads if it can use them."

TAR = ["tar", "--use-compress-program", f"pigz -p{THREADS}"]


def tool_command(tool: str) -> list[str]:
    """Another program for the same format, writing to stdout, on as many threads as ours."""
    flag = {"pigz": "-p", "pbzip2": "-p", "lbzip2": "-n", "zstd": "-T"}[tool]
    return [tool, f"{flag}{THREADS}", "-c"]


def figures(samples: list[Sample], target: float | None) -> list[Figure]:
    seqtool, other = samples
    return [
        duration("seqtool", seqtool),
        duration("Other", other),
        versus("Speed", seqtool, other, target),
    ]


def compress(
    bench: Bench, data: Data, megabytes: int, codec: str, tool: str, target: float | None
) -> list[Figure]:
    plain = bench.plain(data, bench.megabytes(megabytes))
    ours, theirs = (bench.scratch / f"{name}{EXTENSIONS[codec]}" for name in ("ours", "theirs"))
    samples = race(
        afresh(ours, bench.command(*bench.writing(ours, "compress", plain))),
        afresh(theirs, bench.command(*tool_command(tool), plain, stdout=theirs)),
    )
    restored = bench.output_digest(*tool_command(tool), "-d", ours)
    require_equal("the contents", file_digest(plain), restored)
    limit = 100 if tool == "pigz" else None
    size = share("Size vs other's", ours.stat().st_size, theirs.stat().st_size, limit)
    return [*figures(samples, target), size]


def decompress(
    bench: Bench, megabytes: int, codec: str, tool: str, target: float | None
) -> list[Figure]:
    """On the tool's own output, which is the only kind that pbzip2 decodes in parallel."""
    plain = bench.plain(LOGS, bench.megabytes(megabytes))
    file = bench.scratch / f"theirs{EXTENSIONS[codec]}"
    run(*tool_command(tool), plain, stdout=file)
    command = bench.seqtool("decompress", file, "-o", "-")
    require_equal("the contents", file_digest(plain), bench.output_digest(*command))
    samples = race(bench.command(*command), bench.command(*tool_command(tool), "-d", file))
    return figures(samples, target)


def write_json(bench: Bench) -> list[Figure]:
    job, size = JOBS["write jsonl"], bench.megabytes(32)
    samples = race(
        job.contender(bench, size), bench.command("jq", "-c", ".", job.source(bench, size))
    )
    bench.require_same_records(job.path(bench), jobs.sequence_file(bench, size))
    return figures(samples, 2)


def contents_digest(root: Path) -> str:
    """Of the files in name order, a newline after each, as `cat --format lines` prints them."""
    digest = hashlib.sha256()
    for path in sorted(root.glob("*/*")):
        digest.update(path.read_bytes() + b"\n")
    return digest.hexdigest()


def pack(bench: Bench) -> list[Figure]:
    job, count = JOBS["pack"], bench.scaled(100_000)
    tree, archive = job.source(bench, count), bench.scratch / "tree.tar.gz"
    contents = contents_digest(tree)  # first, as it brings the tree into the page cache
    samples = race(
        job.contender(bench, count),
        afresh(archive, bench.command(*TAR, "-cf", archive, "-C", tree, ".")),
    )
    packed = bench.output_digest(*bench.seqtool("cat", "--format", "lines", job.path(bench)))
    require_equal("the contents", contents, packed)
    size = share("Size vs other's", job.path(bench).stat().st_size, archive.stat().st_size)
    return [*figures(samples, 1), size]


def unpack(bench: Bench) -> list[Figure]:
    job, count = JOBS["unpack"], bench.scaled(10_000)
    archive, theirs = bench.scratch / "tree.tar.gz", bench.scratch / "theirs"
    run(*TAR, "-cf", archive, "-C", jobs.tree(bench, count), ".")
    samples = race(
        job.contender(bench, count),
        afresh(theirs, bench.command(*TAR, "-xf", archive, f"--one-top-level={theirs}")),
    )
    require_equal("the contents", contents_digest(job.path(bench)), contents_digest(theirs))
    return figures(samples, None)


def rows(bench: Bench) -> Iterator[Row]:
    for data, megabytes, codec, tool, target in [
        (LOGS, 64, "gzip", "pigz", 1.5),
        (REAL, 32, "gzip", "pigz", 1.5),
        (LOGS, 12, "bzip2", "pbzip2", 1),
        (LOGS, 12, "bzip2", "lbzip2", None),
        (LOGS, 100, "zstd", "zstd", None),
    ]:
        measure = partial(compress, bench, data, megabytes, codec, tool, target)
        yield Row(f"compress {data.name} vs {tool}", measure)
    for megabytes, codec, tool, target in [
        (100, "gzip", "pigz", None),
        (24, "bzip2", "pbzip2", 1),
        (24, "bzip2", "lbzip2", None),
        (100, "zstd", "zstd", None),
    ]:
        measure = partial(decompress, bench, megabytes, codec, tool, target)
        yield Row(f"decompress logs vs {tool}", measure)
    yield Row("write jsonl vs jq -c", partial(write_json, bench))
    yield Row("pack 100,000 files vs tar+pigz", partial(pack, bench))
    yield Row("unpack 10,000 files vs tar+pigz", partial(unpack, bench))
