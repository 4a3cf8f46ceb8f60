"""What the tests of damaged files share."""

import json

from harness import SeqtoolTest

ROWS = [b"key%04d\tvalue number %d\n" % (n, n * n) for n in range(3000)]
TEXT = b"".join(ROWS)


def ranges(report):
    return [(damage["start"], damage["end"]) for damage in report["damage"]]


class DamageTest(SeqtoolTest):
    def write(self, name, *options, text=TEXT):
        return self.write_file(name, text, "--block-size=2K", *options)

    def flip(self, name, *offsets):
        data = bytearray(self.load(name))
        for offset in offsets:
            data[offset] ^= 0x10
        self.save(name, data)

    def blocks(self, name):
        return json.loads(self.seqtool("info", "--json", "--blocks", name))["blocks"]

    def verify(self, name):
        return json.loads(self.fails("verify", "--json", name, saying="found damage"))

    def recover(self, *arguments):
        return json.loads(self.seqtool("recover", "--json", "--no-fsync", *arguments))
