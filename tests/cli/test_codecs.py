"""codecs: the list, and the comparison."""

import gzip
import json

from features import built_codecs
from harness import SeqtoolTest
from samples import LONG, SHORT


class Codecs(SeqtoolTest):
    def test_list(self):
        self.assertRegex(self.seqtool("codecs").decode(), r"\nbzip2 +\.bz2 +yes .*BZip2Codec\n")

    def compare(self, *arguments):
        rows = map(json.loads, self.seqtool("codecs", "--json", *arguments).splitlines())
        return {row["name"]: row for row in rows}

    def test_comparison_gives_real_sizes(self):
        self.save("a.gz", gzip.compress(LONG, 1))
        rows = self.compare("a.gz", "--sample", len(SHORT))
        self.assertEqual(rows.keys(), built_codecs().keys())
        for name, row in rows.items():
            stored = self.seqtool("compress", "--codec", name, "-", stdin=SHORT)
            self.assertEqual((row["plain_bytes"], row["stored_bytes"]), (len(SHORT), len(stored)))

    def test_a_sequence_file_counts_by_its_records(self):
        self.seqtool("write", "-", "-o", "a.seq", stdin=b"key\tvalue\n" * 100)
        self.assertEqual(self.compare("a.seq")["gzip"]["plain_bytes"], 1000)

    def test_table(self):
        table = self.seqtool("codecs", "-", stdin=SHORT).decode()
        self.assertRegex(table, r"\nsnappy +[\d.]+ KiB +[\d.]+ #+ +\d+ #+ +\d+ #+\n")
        self.fails("codecs", "-", saying="no data")
