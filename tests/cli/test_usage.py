"""The conventions that all verbs share."""

from harness import SeqtoolTest
from samples import TEXT


class Usage(SeqtoolTest):
    def test_bad_usage_is_status_2(self):
        for arguments, saying in (
            ([], "expected a verb"),
            (["dog"], "unknown verb 'dog'"),
            (["cat"], "expected INPUT"),
            (["cat", "--colour", "a"], "--colour"),
            (["cat", "--range", "9:1", "a"], "START:END"),
            (["cat", "--part", "4/4", "a"], "from 0"),
            (["cat", "a", "-T"], "needs a value"),
            (["split", "--size", "1X", "a"], "such as"),
            (["count", "--limit", "depth=3", "a"], "nesting="),
        ):
            self.fails(*arguments, saying=saying, status=2)

    def test_progress_goes_to_standard_error_only_when_wanted(self):
        self.write_file("a.seq", TEXT)
        self.assertEqual(self.run_seqtool("count", "a.seq").stderr, b"")
        self.assertIn(b"seqtool count: ", self.run_seqtool("count", "--progress", "a.seq").stderr)
