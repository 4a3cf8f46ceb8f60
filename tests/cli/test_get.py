"""get: looking keys up in MapFiles."""

import subprocess

from harness import SEQTOOL, SeqtoolTest
from samples import lines


class GetTest(SeqtoolTest):
    def setUp(self):
        super().setUp()
        self.write_file("in", lines([20, -5, 10, 20, 30]), "--key-type=long")
        self.seqtool("sort", "in", "--map", "-o", "map")
        self.seqtool("sort", "in", "--map", "--parts=3", "-o", "maps")

    def test_each_kind_of_lookup(self):
        self.assertEqual(self.names("map"), ["data", "index"])
        for name in "map", "maps":
            self.assertEqual(self.seqtool("get", name, "20", "--", "-5"), b"20\tv0\n-5\tv1\n")
            self.assertEqual(self.seqtool("get", name, "--closest", "11"), b"20\tv0\n")
            self.assertEqual(self.seqtool("get", name, "-n1", "11"), b"20\tv0\n")
            self.assertEqual(self.seqtool("get", name, "--before", "29"), b"20\tv3\n")
            self.assertEqual(self.seqtool("get", name, "-n9", "11"), b"20\tv0\n20\tv3\n30\tv4\n")
            self.assertEqual(
                self.seqtool("get", name, "--format=jsonl", "10"), b'{"key":10,"value":"v2"}\n'
            )

    def test_keys_are_found_in_parts_that_only_start_as_if_hashed(self):
        strays = {"late": (0, range(9001, 9600, 3)), "last": (2, [9001])}
        for name, (home, extra) in strays.items():
            for part in range(3):
                keys = [*range(part, 9000 if name == "late" else 300, 3)]
                keys += extra if part == home else []
                self.write_file(f"{name}{part}", lines(keys), "--key-type=int")
                (self.folder / name).mkdir(exist_ok=True)
                output = f"{name}/part-r-0000{part}"
                self.seqtool("convert", f"{name}{part}", "--map", "--block-size=2K", "-o", output)
            self.assertRegex(self.seqtool("get", name, "9001"), b"^9001\t")

    def test_keys_come_from_standard_input_as_people_save_them(self):
        for keys in b"30\n10\n", b"\xef\xbb\xbf30\r\n\r\n10":
            self.assertEqual(self.seqtool("get", "maps", stdin=keys), b"30\tv4\n10\tv2\n")
        self.fails("get", "map", "-", stdin=b"10\nten\n", saying="line 2: bad key.*ten")

    def test_a_bad_key_does_not_stop_the_others(self):
        printed = self.fails("get", "map", stdin=b"10\nten\n30\n", saying="line 2: bad key")
        self.assertEqual(printed, b"10\tv2\n30\tv4\n")

    def test_each_key_is_answered_before_the_next_is_sent(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([SEQTOOL, "get", self.folder / "map"], **pipes) as get:
            for key, answer in (b"10\n", b"10\tv2\n"), (b"30\n", b"30\tv4\n"):
                get.stdin.write(key)
                self.assertEqual(get.stdout.readline(), answer)

    def test_what_is_missing_is_named(self):
        found = self.fails("get", "maps", "7", "10", saying="no record for the key '7'")
        self.assertEqual(found, b"10\tv2\n")
        self.fails("get", "in", "10", saying="in: not a MapFile")
        (self.folder / "map/index").unlink()
        self.fails("get", "map", "10", saying="map/index: .*recover")

    def test_raw_records_do_not_go_to_a_terminal(self):
        self.assertIn(b"terminal", self.on_terminal("get", "--format=raw", "map", "10", status=1))

    def test_parts_of_other_classes_are_refused(self):
        self.write_file("words", b"a\tb\n")
        self.seqtool("sort", "words", "--map", "-fo", "maps/part-r-00001")
        self.fails("get", "maps", "10", saying="part-r-00001/data: its classes are .*Text and")

    def test_damage_fails_only_the_keys_near_it(self):
        self.write_file("many", lines(range(3000)), "--key-type=long")
        self.seqtool("sort", "many", "--map", "--block-size=2K", "-fo", "map")
        data = bytearray(self.load("map/data"))
        data[-2] ^= 1
        self.save("map/data", data)
        printed = self.fails("get", "map", "5", "2999", saying=r"map/data: offset \d+: .*checksum")
        self.assertEqual(printed, b"5\tv5\n")
        keys = [*range(200), 2999, *range(200, 400)]
        for threads in 1, 3:
            printed = self.fails("get", "map", "-T", threads, *keys, saying="checksum")
            self.assertEqual(printed, lines(range(200)))

    def test_many_large_records_come_in_the_order_of_their_keys(self):
        rows = [b"%d\t%s\n" % (n, b"%02d" % n * 30_000) for n in range(80)]
        self.write_file("large", b"".join(rows), "--key-type=long", "--codec=snappy")
        self.seqtool("convert", "large", "--map", "-fo", "map")
        keys = [n * 7 % 80 for n in range(80)]
        self.assertTrue(self.seqtool("get", "map", "-T3", *keys) == b"".join(rows[n] for n in keys))
