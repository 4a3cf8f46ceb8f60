"""Files that Hadoop wrote, in every layout and codec."""

import collections
import json

from features import built_codecs
from harness import FIXTURES, SeqtoolTest

TEXT = (FIXTURES / "records.txt").read_bytes()


def fixtures(*patterns):
    """The files that match, but for those in a codec that this build lacks."""
    lacking = {"lz4", "zstd", "lzo"} - built_codecs().keys()
    paths = sorted(path for pattern in patterns for path in FIXTURES.glob(pattern))
    return [path for path in paths if path.stem.split("-")[-1] not in lacking]


class FixturesTest(SeqtoolTest):
    def check(self, paths, text):
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                for threads in 1, 3:
                    self.assertEqual(self.seqtool("cat", "-T", threads, path), text)
                self.assertEqual(int(self.seqtool("count", path)), text.count(b"\n"))

    def test_every_layout_and_codec(self):
        self.check(fixtures("none.seq", "record-*.seq", "block-*.seq", "airlift-*.seq"), TEXT)

    def test_null_values(self):
        self.check(fixtures("nulls-*.seq"), b"".join(b"%d\t(null)\n" % key for key in range(12)))

    def test_markers_in_a_row_and_at_the_end(self):
        self.check(fixtures("appended.seq"), TEXT)

    def test_no_records(self):
        self.check(fixtures("empty.seq"), b"")

    def test_metadata_and_sidecar(self):
        self.check(fixtures("metadata.seq"), TEXT)
        info = json.loads(self.seqtool("info", "--json", FIXTURES / "metadata.seq"))
        self.assertEqual(info["metadata"], {"a": "één", "b": "2"})

    def test_a_split_of_one_byte_owns_the_run_that_starts_there(self):
        runs = collections.defaultdict(list)
        for line in (FIXTURES / "runs.tsv").read_text().splitlines():
            name, start, count = line.split("\t")
            runs[name].append((int(start), int(count)))
        for path in fixtures(*runs):
            with self.subTest(path.name):
                parts = [
                    self.seqtool("cat", "--range", f"{start}:{start + 1}", path)
                    for start, _ in runs[path.name]
                ]
                counts = [count for _, count in runs[path.name]]
                self.assertEqual([part.count(b"\n") for part in parts], counts)
                self.assertEqual(b"".join(parts), TEXT)
