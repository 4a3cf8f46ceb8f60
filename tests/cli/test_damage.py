"""verify, recover, and Hadoop's checksum files."""

import bz2
import gzip
import json
import struct

from harness import SeqtoolTest, raw_records
from samples import prose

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


class Verify(DamageTest):
    def test_lists_every_damaged_range(self):
        # The last byte of this hash could pass for the first of a block's count.
        data = self.write("a.seq")
        start = self.blocks("a.seq")[0]["offset"]
        self.save("a.seq", data.replace(data[start - 16 : start], b"0123456789abcde\x8f"))
        self.assertEqual(self.seqtool("verify", "a.seq"), b"a.seq: ok, 3000 records\n")
        blocks = self.blocks("a.seq")
        self.flip("a.seq", blocks[3]["offset"] - 2, blocks[9]["offset"] + 9)
        report = self.verify("a.seq")
        self.assertEqual(
            ranges(report),
            [
                (blocks[2]["offset"], blocks[3]["offset"]),
                (blocks[9]["offset"], blocks[9]["offset"] + 20),
            ],
        )
        self.assertEqual(report["records"], 3000 - blocks[2]["records"])

    def test_checks_values_and_says_what_cannot_show(self):
        data = self.write("a.seq", "--layout=none")
        self.flip("a.seq", data.index(b"key0007") - 1)
        report = self.verify("a.seq")
        self.assertRegex(report["damage"][0]["cause"], "record 8: key")
        self.assertEqual(report["records"], 2999)
        self.assertIn("no checksums", report["blind_spot"])

    def test_a_file_that_cannot_be_verified_has_its_line_too(self):
        self.save("a", b"PAR1\0")
        self.assertFalse(json.loads(self.fails("verify", "--json", "a", saying="Parquet"))["ok"])

    def test_takes_compressed_files_and_pipes(self):
        self.save("a.gz", gzip.compress(TEXT)[:-1])
        self.assertFalse(self.verify("a.gz")["ok"])
        output = self.fails("verify", "-", stdin=self.write("a.seq")[:-1], saying="found damage")
        self.assertIn(b"to the end: the file is cut", output)

    def test_lists_every_damaged_block_of_a_bzip2_file(self):
        data = bz2.compress(prose(900_000), 1)
        self.save("a.bz2", data)
        places = len(data) // 4, len(data) * 3 // 4
        self.flip("a.bz2", *places)
        found = ranges(self.verify("a.bz2"))
        self.assertEqual(len(found), 2)
        for (start, end), place in zip(found, places, strict=True):
            self.assertTrue(start <= place < end < start + len(data) // 4, found)

    def test_no_line_of_a_corrupt_stream_is_intact(self):
        member = gzip.compress(TEXT, 0)
        for intact in range(3):
            self.save("a.gz", member * 3)
            self.flip("a.gz", intact * len(member) + 5000)
            report = self.verify("a.gz")
            self.assertEqual(ranges(report), [(intact * len(member), 3 * len(member))])
            self.assertEqual(report["records"], intact * len(ROWS))

    def test_a_damaged_bzip2_header_costs_the_first_block(self):
        data = bz2.compress(prose(250_000), 1)
        self.save("a.bz2", data)
        self.flip("a.bz2", 3)
        ((start, end),) = ranges(self.verify("a.bz2"))
        self.assertTrue(start == 0 and len(data) // 4 < end < len(data) // 2, end)

    def test_bad_records_in_a_row_are_one_range(self):
        data = self.write("a.seq", "--layout=none")
        start, second, end = (data.index(b"key%04d" % n) - 9 for n in (7, 8, 9))
        self.flip("a.seq", start + 8, second + 8)
        report = self.verify("a.seq")
        self.assertEqual((ranges(report), report["records"]), ([(start, end)], 2998))

    def test_a_bad_value_in_a_block_costs_only_itself(self):
        options = "--codec=snappy", "--format=raw", "--value-type=org.apache.hadoop.io.Texx"
        records = [(b"\1a", b"\1x"), (b"\1b", b"\5y"), (b"\1c", b"\1z")]
        data = self.write("a.seq", *options, text=raw_records(records))
        start = self.blocks("a.seq")[0]["offset"]
        self.save("a.seq", data.replace(b"Texx", b"Text"))
        report = self.verify("a.seq")
        self.assertEqual(ranges(report), [(start, len(data))])
        self.assertRegex(report["damage"][0]["cause"], "record 2: value")
        self.recover("a.seq", "-o", "out")
        self.assertEqual(self.seqtool("cat", "out"), b"a\tx\nc\tz\n")


class Recover(DamageTest):
    def test_saves_what_is_intact_and_leaves_the_input(self):
        self.write("a.seq", "--codec=gzip", "--meta=a=b")
        blocks = self.blocks("a.seq")
        self.flip("a.seq", blocks[1]["offset"] - 2)
        damaged = self.save("a.seq", self.load("a.seq")[:-1]).read_bytes()
        report = self.recover("a.seq", "-o", "b.seq")
        kept = ROWS[blocks[0]["records"] : -blocks[-1]["records"]]
        self.assertEqual((report["records"], len(report["damage"])), (len(kept), 2))
        self.assertEqual(self.seqtool("cat", "b.seq"), b"".join(kept))
        info = json.loads(self.seqtool("info", "--json", "b.seq"))
        self.assertEqual((info["codec"], info["metadata"]), ("gzip", {"a": "b"}))
        self.fails("recover", "a.seq", "-o", "./a.seq", "--force", saying="replace the input")
        self.assertEqual(self.load("a.seq"), damaged)

    def test_joined_files_go_to_an_output_for_each_pair_of_classes(self):
        first = self.write("a", "--layout=none")
        second = self.write("b", "--key-type=long", text=b"1\tone\n")
        third = self.write("c", "--layout=record")
        self.save("joined", first[:-5] + second + third[:-5] + third)
        report = self.recover("joined", "-o", "out.seq")
        self.assertEqual([output["path"] for output in report["outputs"]], ["out.seq", "out.2.seq"])
        self.assertEqual(self.seqtool("cat", "out.seq"), b"".join(ROWS[:-1] * 2) + TEXT)
        self.assertEqual(self.seqtool("cat", "out.2.seq"), b"1\tone\n")

    def test_a_lost_header_needs_like(self):
        self.write("good", text=b"")
        self.save("bad", bytes(100) + self.write("a")[100:])
        self.fails("recover", "bad", "-o", "out", saying="--like")
        self.assertNotIn("out", self.names())
        self.recover("bad", "--like", "good", "-o", "out")
        self.assertEqual(self.seqtool("cat", "out"), TEXT)

    def test_like_spares_its_own_file_and_an_input_of_other_classes(self):
        good = self.write("good")
        self.write("numbers", "--key-type=long", text=b"1\tone\n")
        self.save("bad", bytes(100) + good[100:])
        self.fails("recover", "bad", "--like=good", "-fo", "good", saying="replace the input")
        self.recover("bad", "numbers", "--like=good", "-o", "out")
        self.assertEqual(self.seqtool("cat", "out", "out.2"), TEXT + b"1\tone\n")

    def test_like_wins_over_a_header_that_still_parses(self):
        data = self.write("good")
        for at in (data.index(b"Text"), data.index(b"DefaultCodec"), data.index(b"\1\1") + 1):
            self.save("bad", data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
            self.recover("bad", "--like", "good", "-fo", "out")
            self.assertEqual(self.seqtool("cat", "out"), TEXT)
        self.write("wrong", "--layout=none")
        self.fails("recover", "good", "--like", "wrong", "-fo", "out", saying="no record has")
        self.assertEqual(self.seqtool("cat", "out"), TEXT)

    def test_a_value_of_minus_one_is_no_marker(self):
        text = b"".join(b"%d\t%d\n" % (n, -1 if n == 3 else n) for n in range(99))
        data = self.write("a", "--layout=none", "--key-type=int", "--value-type=int", text=text)
        self.save("bad", data[10:])
        self.recover("bad", "--like", "a", "-o", "out")
        self.assertEqual(self.seqtool("cat", "out"), text)

    def test_a_stretched_length_costs_only_its_own_record(self):
        rows = ROWS * 20
        data = self.write("a", "--layout=none", text=b"".join(rows))
        self.flip("a", data.index(b"key0100") - 8)
        self.recover("a", "-o", "out")
        self.assertEqual(self.seqtool("cat", "out"), b"".join(rows[:100] + rows[101:]))

    def test_numbers_in_a_cut_record_are_not_taken_for_records(self):
        value = b"".join(struct.pack(">q", 8 * (1 + n * n % 9)) for n in range(500))
        classes = ["--format=raw", "--key-type=null", "--value-type=com.example.Longs"]
        data = self.write("a", "--layout=none", *classes, text=raw_records([(b"", value)] * 3))
        for cut in range(1000, 1032, 4):
            self.save("bad", data[:-cut])
            self.assertEqual(self.recover("bad", "-fo", "out")["records"], 2)

    def test_two_outputs_do_not_share_standard_output(self):
        self.save("joined", self.write("a") + self.write("b", "--key-type=long", text=b"1\tone\n"))
        self.fails("recover", "joined", "-o", "-", saying="more than one output")

    def test_a_map_file_gets_a_new_index(self):
        self.write("a")
        self.seqtool("sort", "a", "--map", "-o", "map")
        (self.folder / "map/index").unlink()
        self.recover("map", "-o", "mended")
        self.assertEqual(self.seqtool("get", "--values", "mended", "key0002"), b"value number 4\n")
        self.seqtool("sort", "a", "--map", "--parts=3", "-o", "maps")
        (self.folder / "maps/part-r-00001/index").unlink()
        report = self.recover("maps/", "-o", "all")
        self.assertEqual(
            (report["records"], report["outputs"][2]["path"]), (3000, "all/part-r-00002")
        )
        self.assertEqual(self.names("all"), self.names("maps"))
        self.assertEqual(
            self.seqtool("get", "all", "key0001", "key0002", "key0003"), b"".join(ROWS[1:4])
        )

    def test_a_job_keeps_a_part_that_lost_its_header_or_its_data(self):
        self.write("a")
        self.seqtool("sort", "a", "--map", "--parts=5", "-o", "maps")
        parts = [f"maps/part-r-0000{number}" for number in range(5)]
        kept = self.seqtool("cat", parts[0], *parts[3:])
        self.save(f"{parts[0]}/data", bytes(50) + self.load(f"{parts[0]}/data")[50:])
        self.save(f"{parts[1]}/data", b"")
        (self.folder / parts[2] / "data").unlink()
        (self.folder / parts[3] / "index").rename(self.folder / parts[3] / "bloom")
        report = self.recover("maps", "-o", "out")
        self.assertEqual(self.names("out"), self.names("maps"))
        self.assertEqual(self.seqtool("cat", "out"), kept)
        self.assertEqual(len(report["damage"]), 3)
        self.assertEqual(report["damage"][2]["path"], f"{parts[2]}/data")

    def test_an_index_whose_data_is_lost_is_not_read_as_records(self):
        self.write("a")
        self.seqtool("sort", "a", "--map", "--parts=2", "-o", "maps")
        (self.folder / "maps/part-r-00000/data").unlink()
        for arguments in "cat maps", "count maps", "verify maps", "get maps key0001":
            self.fails(*arguments.split(), saying="part-r-00000/data: .*No such file")
        self.save("site/index", b"a page\n")
        self.assertEqual(self.seqtool("cat", "site"), b"a page\n")

    def test_a_map_file_with_keys_out_of_order_keeps_its_records(self):
        self.write("a")
        self.seqtool("sort", "a", "--map", "--layout=none", "-o", "map")
        self.save("map/data", self.load("map/data").replace(b"key0100", b"key9100"))
        self.fails("recover", "map", "-o", "out", saying="map/data: keys are out of order")
        self.assertEqual(self.names("out"), ["data"])
        self.assertEqual(self.seqtool("cat", "out/data"), TEXT.replace(b"key0100", b"key9100"))

    def test_on_standard_output_the_report_keeps_out_of_the_data(self):
        self.save("cut", self.write("a", "--layout=none")[:-1])
        result = self.run_seqtool("recover", "--json", "cut", "-o", "-")
        self.assertEqual(json.loads(result.stderr)["records"], 2999)
        self.assertEqual(self.seqtool("cat", "-", stdin=result.stdout), b"".join(ROWS[:-1]))

    def test_a_pipe_is_refused(self):
        self.fails("recover", "-", "-o", "out", stdin=self.write("a"), saying="this is a pipe")
        self.assertEqual(self.names(), ["a"])

    def test_a_value_that_a_crash_filled_with_zeros_is_dropped(self):
        text = b"".join(b"%d\t%s\n" % (n, b"ab" * 100) for n in range(9))
        data = self.write("a", "--layout=none", "--value-type=bytes", text=text)
        self.save("crashed", data[:-50] + bytes(500))
        self.assertEqual(self.recover("crashed", "-o", "out")["records"], 8)

    def test_a_number_that_ends_in_zeros_of_its_own_is_kept(self):
        data = self.write("a", "--layout=none", "--value-type=long", text=b"a\t1\nb\t0\n")
        self.save("crashed", data + bytes(500))
        self.recover("crashed", "-o", "out")
        self.assertEqual(self.seqtool("cat", "out"), b"a\t1\nb\t0\n")

    def test_a_packed_sequence_file_is_a_value_and_not_a_joined_file(self):
        self.write("tree/inner", "--layout=none")
        self.seqtool("pack", "tree", "--layout=none", "-o", "all")
        self.save("bad", self.load("all") + b"stray bytes")
        self.assertEqual(self.recover("bad", "-o", "out")["records"], 1)
        self.seqtool("unpack", "out", "-o", "copy")
        self.assertEqual(self.load("copy/inner"), self.load("tree/inner"))

    def test_a_file_cut_within_its_header_gives_no_output(self):
        self.save("cut", self.write("a")[:40])
        self.fails("recover", "cut", "-o", "out", saying="cut: .*within its header.*--like")
        self.assertEqual(self.names(), ["a", "cut"])

    def test_too_many_pairs_of_classes_give_no_output(self):
        options = "--layout=none", "--format=raw", "--value-type=a.C000"
        data = self.write("a", *options, text=raw_records([(b"\1k", b"v")]))
        self.save("joined", b"".join(data.replace(b"C000", b"C%03d" % n) for n in range(101)))
        self.fails("recover", "joined", "-o", "out", saying="more than 100 different pairs")
        self.assertEqual(self.names(), ["a", "joined"])

    def test_of_unknown_classes_the_first_record_after_damage_is_unproven(self):
        records = [(b"key%d" % n, b"value") for n in range(6)]
        options = "--layout=none", "--format=raw", "--key-type=a.K", "--value-type=a.V"
        data = self.write("a", *options, text=raw_records(records))
        self.save("bad", data.replace(b"\0\0\0\x09\0\0\0\4key2", b"overwritten!"))
        self.recover("bad", "-o", "out")
        saved = self.seqtool("cat", "--format=raw", "out")
        self.assertEqual(saved, raw_records(records[:2] + records[4:]))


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
