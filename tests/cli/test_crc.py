"""Hadoop's checksum files."""

from damage import ROWS, TEXT, DamageTest


class ChecksumFiles(DamageTest):
    def test_a_changed_byte_ends_the_reading_before_it(self):
        data = self.write("a", "--layout=none", "--crc")
        self.assertEqual(self.seqtool("cat", "a"), TEXT)
        at = data.index(b"key2000")
        self.flip("a", at)
        output = self.fails(
            "cat", "a", saying=rf"offset {at // 512 * 512}: .*\.a\.crc.*--ignore-crc"
        )
        self.assertTrue(TEXT.startswith(output) and 1980 < output.count(b"\n") <= 2000)
        self.fails("count", f"--range={at - 99}:{at + 99}", "a", saying="--ignore-crc")
        self.assertEqual(self.seqtool("count", "--ignore-crc", "a"), b"3000\n")
        self.recover("a", "-o", "b")
        saved = set(self.seqtool("cat", "b").splitlines(keepends=True))
        self.assertTrue(saved < set(ROWS) and len(saved) > 2980)

    def test_an_append_does_not_sign_old_damage(self):
        self.write("a", "--layout=none", "--crc")
        self.flip("a", 700)
        report = self.verify("a")
        self.assertEqual((len(report["damage"]), report["blind_spot"]), (1, None))
        self.fails("write", "--append", "--crc", "-o", "a", stdin=ROWS[0], saying="do not match")
        self.flip("a", 700, -1)
        self.fails("write", "--append", "-o", "a", stdin=ROWS[0], saying="do not match")
        self.assertEqual(self.names(), [".a.crc", "a"])

    def test_a_cut_between_blocks_shows(self):
        data = self.write("a", "--crc")
        self.save("a", data[: self.blocks("a")[5]["offset"]])
        self.fails("count", "a", saying="the file is cut: its checksum file")

    def test_recovery_goes_past_the_checksums_that_a_dead_writer_left(self):
        self.write("a", "--crc")
        self.save(".a.crc", self.load(".a.crc")[:16])
        self.fails("cat", "a", saying="longer than its checksum file")
        self.assertEqual(self.recover("a", "-o", "b")["records"], 3000)
