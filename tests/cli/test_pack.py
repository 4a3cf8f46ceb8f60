"""pack and unpack."""

import io
import os
import resource
import signal
import struct
import subprocess
import tarfile
import time

from harness import SEQTOOL, SeqtoolTest, raw_records

FILES = {
    ".hidden": b"h",
    "_SUCCESS": b"",
    "a b/ü\n.txt": b"text\n",
    "a b/deep/" + "long" * 40: bytes(range(256)) * 9000,
    "data": b"d",
    "index": b"i",
    os.fsdecode(b"\xff.bin"): b"\0",
}


def record(name, content):
    assert len(name) < 128
    return bytes([len(name)]) + name, struct.pack(">i", len(content)) + content


class PackTest(SeqtoolTest):
    def tree(self, name):
        root = self.folder / name
        files = (path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
        return {str(path.relative_to(root)): path.read_bytes() for path in files}

    def save_tree(self):
        for name, content in FILES.items():
            self.save(f"tree/{name}", content)

    def write_records(self, *entries):
        raw = raw_records(record(*entry) for entry in entries)
        options = "--format=raw", "--value-type=bytes", "--layout=none"
        self.seqtool("write", "-", "-fo", "in.seq", *options, stdin=raw)


class FolderTest(PackTest):
    def test_a_tree_comes_back_as_it_was(self):
        self.save_tree()
        self.seqtool("pack", "tree/", "-o", "all.seq")
        self.seqtool("unpack", "all.seq", "-o", "copy")
        self.assertEqual(self.tree("copy"), FILES)

    def test_records_are_named_files_in_key_order(self):
        names = sorted(f"{number % 7}/{number}".encode() for number in range(300))
        for name in names:
            self.save(f"tree/{name.decode()}", name)
        self.seqtool("pack", "tree", "-o", "all.seq", "-T4")
        expected = raw_records(record(name, name) for name in names)
        self.assertEqual(self.seqtool("cat", "--format=raw", "all.seq"), expected)

    def test_what_cannot_be_stored_is_named(self):
        self.save("tree/file", b"x")
        (self.folder / "tree/link").symlink_to("file")
        (self.folder / "tree/loop").symlink_to(".")
        (self.folder / "tree/void").mkdir()
        os.mkfifo(self.folder / "tree/pipe")
        notes = self.run_seqtool("pack", "tree", "-o", "all.seq").stderr.decode()
        self.assertRegex(notes, "(?s)link: .*link.*loop: .*link.*pipe: .*pipe.*void: .*empty")
        self.assertEqual(self.seqtool("cat", "--keys", "all.seq"), b"file\n")

    def test_the_output_is_never_packed_into_itself(self):
        self.save("file", b"x" * 100)
        self.fails("pack", ".", "-o", "all.seq", "--limit=record=99", saying="file: .*not fit")
        self.seqtool("pack", ".", "-o", "all.seq")
        self.assertEqual(self.seqtool("cat", "--keys", "all.seq"), b"file\n")
        self.fails("pack", ".", "-fo", "all.seq", saying="would replace the input")


class UnpackTest(PackTest):
    def test_nothing_lands_outside_the_folder(self):
        self.save("outside/victim", b"safe")
        (self.folder / "out").mkdir()
        (self.folder / "out/door").symlink_to("../outside")
        problems = {
            b"../outside/victim": r"'\.\.'",
            b"a/../../outside/victim": r"'\.\.'",
            bytes(self.folder / "outside/victim"): "absolute",
            b"door/victim": "through a link",
            b"door/new/file": "through a link",
            b"good\0/../x": "NUL",
            b"./": "empty",
            b".//good": "duplicate",
            b"good/file": "a file's and a folder's, and 'good' came first",
        }
        for name, saying in problems.items():
            with self.subTest(name):
                self.write_records((b"good", b"first"), (name, b"evil"), (b"last", b""))
                self.fails("unpack", "in.seq", "-fo", "out", saying=saying)
                self.assertEqual(self.tree("out"), {"good": b"first", "last": b""})
                self.assertEqual(self.tree("outside"), {"victim": b"safe"})
                self.assertEqual(self.names("outside"), ["victim"])

    def test_only_force_replaces_and_never_through_a_link(self):
        victim = self.save("victim", b"safe")
        self.save("out/file", b"old").chmod(0o600)
        self.save("out/.file.crc", b"stale")
        (self.folder / "out/soft").symlink_to(victim)
        os.link(victim, self.folder / "out/hard")
        self.write_records((b"file", b"new"), (b"soft", b"new"), (b"hard", b"new"))
        self.fails("unpack", "in.seq", "-o", "out", saying="(?s)(exists already; --force.*){3}")
        self.assertEqual(self.load("out/file"), b"old")
        self.seqtool("unpack", "in.seq", "-fo", "out")
        self.assertEqual(self.tree("out"), dict.fromkeys(["file", "soft", "hard"], b"new"))
        self.assertEqual((self.folder / "out/file").stat().st_mode & 0o777, 0o600)
        self.assertEqual(victim.read_bytes(), b"safe")

    def test_the_first_claim_to_a_place_wins_on_any_number_of_threads(self):
        entries = [(f"{number % 9}/{number}".encode(), b"x") for number in range(4000)]
        for number in range(0, 3000, 500):
            names = f"f{number}", f"f{number}.x", f"f{number}/in", f"d{number}/in", f"d{number}"
            for step, name in enumerate([*names, f"f{number}/more", f"{number}/../x"]):
                entries.insert(number + 130 * step, (name.encode(), b"y"))
        self.write_records(*entries)
        reports = []
        for threads in 1, 4:
            result = self.run_seqtool("unpack", "in.seq", "-o", "out", "-T", threads, status=1)
            reports.append(result.stderr)
            (self.folder / "out").rename(self.folder / str(threads))
        self.assertEqual(reports[0], reports[1])
        self.assertEqual(self.tree("1"), self.tree("4"))
        self.assertEqual(len(self.tree("4")), 4000 + 6 * 3)

    def test_an_interruption_leaves_no_new_folder(self):
        self.write_records(*((b"%d" % number, bytes(9000)) for number in range(1000)))
        command = [SEQTOOL, "unpack", "-", "-o", "out"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=self.folder) as unpack:
            unpack.stdin.write(self.load("in.seq"))
            unpack.stdin.flush()
            while not any(self.folder.glob(".*/0")):
                self.assertIsNone(unpack.poll())
                time.sleep(0.01)
            unpack.terminate()
            self.assertEqual(unpack.wait(), -signal.SIGTERM)
        self.assertEqual(self.names(), ["in.seq"])

    def test_the_input_is_never_replaced(self):
        self.write_records((b"in.seq", b"evil"))
        self.fails("unpack", "in.seq", "-fo", ".", saying="would replace the input")
        self.assertEqual(self.load("in.seq")[:3], b"SEQ")

    def test_absolute_names_can_be_taken_as_relative(self):
        self.write_records((b"/user/a", b"x"), (b"void/", b""))
        self.seqtool("unpack", "in.seq", "-o", "out/", "--relative")
        self.assertEqual(self.names(), ["in.seq", "out"])
        self.assertEqual(self.tree("out"), {"user/a": b"x"})
        self.assertEqual(self.names("out"), ["user", "void"])

    def test_other_classes_and_damage_are_errors(self):
        self.seqtool("write", "-", "-o", "lines.seq", "--format=lines", stdin=b"a\n")
        self.fails("unpack", "lines.seq", "-o", "out", saying="LongWritable")
        self.assertNotIn("out", self.names())
        self.write_records((b"whole", b"x"), (b"torn", b"yyyy"))
        self.save("in.seq", self.load("in.seq")[:-1])
        self.fails("unpack", "in.seq", "-o", "out", saying="cut")
        self.assertEqual(self.tree("out"), {"whole": b"x"})

    def test_names_that_no_file_can_have_cost_only_their_records(self):
        names = b"first", b"x" * 300, b"y" * 300 + b"/in", b"x/" * 3000 + b"x", b"full/", b"last"
        self.write_file("in.seq", b"".join(name + b"\tx\n" for name in names))
        for threads in 1, 3:
            saying = "^(.*too long\n){3}.*a folder's, but it has content\n$"
            self.fails("unpack", "in.seq", "-T", threads, "-o", threads, saying=saying)
            self.assertEqual(self.tree(str(threads)), {"first": b"x", "last": b"x"})

    def test_a_folder_is_not_replaced_by_a_file(self):
        self.save("out/a/mine", b"safe")
        self.write_records((b"a", b"x"))
        self.fails("unpack", "in.seq", "-fo", "out", saying="out/a: .*a folder of this name")
        self.assertEqual(self.tree("out"), {"a/mine": b"safe"})

    def test_a_name_that_does_not_fit_its_class_is_damage(self):
        self.write_records((b"good", b"x"), (b"bad", b"y"))
        self.save("in.seq", self.load("in.seq").replace(b"\3bad", b"\2bad"))
        self.fails("unpack", "in.seq", "-o", "out", saying=r"in.seq: offset \d+: record 2")
        self.assertEqual(self.tree("out"), {"good": b"x"})

    def test_a_failed_write_keeps_the_files_before_it_and_no_half_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

        self.write_records((b"first", b"x"), (b"large", bytes(300_000)))
        for threads in "1", "3":
            arguments = "unpack", "in.seq", "-T", threads, "-o", threads
            self.fails(*arguments, saying="large: .*File too large", preexec_fn=limit_file_size)
            self.assertEqual(self.tree(threads), {"first": b"x"})


class TarTest(PackTest):
    def setUp(self):
        super().setUp()
        self.save_tree()
        self.seqtool("pack", "tree", "-o", "all.seq")
        command = [SEQTOOL, "unpack", "all.seq", "-o", "-"]
        if (
            b"need libarchive"
            in subprocess.run(command, cwd=self.folder, capture_output=True).stderr
        ):
            self.skipTest("there is no libarchive")

    def tar(self, mode="w", **options):
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode=mode, **options) as archive:
            archive.add(self.folder / "tree", ".")
        return content.getvalue()

    def test_archives_of_each_form_are_packed(self):
        (self.folder / "tree/link").symlink_to("data")
        os.link(self.folder / "tree/data", self.folder / "tree/twin")
        (self.folder / "tree/void").mkdir()
        for mode, form in ("w", tarfile.GNU_FORMAT), ("w:gz", tarfile.PAX_FORMAT), ("w:xz", None):
            tar = self.tar(mode, format=form)
            notes = self.run_seqtool("pack", "-", "-fo", "tar.seq", stdin=tar).stderr.decode()
            self.assertRegex(notes, "^.*link: .*link\n.*twin: .*link\n.*void/: .*empty folder\n$")
            self.seqtool("unpack", "tar.seq", "-o", mode)
            self.assertEqual(self.tree(mode), FILES)

    def test_a_damaged_archive_gives_no_output(self):
        plain, zipped = self.tar(format=tarfile.GNU_FORMAT), self.tar("w:gz")
        wrong_checksum = zipped[:-8] + bytes([zipped[-8] ^ 1]) + zipped[-7:]
        for content in plain[:1536], plain[:100_000], wrong_checksum, b"no tar" * 200, b"":
            self.save("bad", content)
            self.fails("pack", "bad", "-o", "out.seq", saying="bad: ")
            self.assertNotIn("out.seq", self.names())

    def test_archives_are_written(self):
        self.save("piped", self.seqtool("unpack", "all.seq", "-o", "-"))
        self.seqtool("unpack", "all.seq", "-o", "all.tgz")
        for name, mode in ("piped", "r:"), ("all.tgz", "r:gz"):
            with tarfile.open(self.folder / name, mode) as archive:
                files = {member.name: archive.extractfile(member).read() for member in archive}
            self.assertEqual(files, FILES)

    def test_an_archive_gets_no_unsafe_name(self):
        self.write_records((b"../evil", b""), (b"good", b""), (b"good", b"again"), (b"good/x", b""))
        self.fails("unpack", "in.seq", "-o", "out.tar", saying=r"(?s)'\.\.'.*duplicate")
        with tarfile.open(self.folder / "out.tar") as archive:
            self.assertEqual(archive.getnames(), ["good"])

    def test_members_that_no_record_can_hold(self):
        os.mkfifo(self.folder / "tree/pipe")
        notes = self.run_seqtool("pack", "-", "-o", "tar.seq", stdin=self.tar()).stderr
        self.assertRegex(notes, b"pipe: .*a device, pipe or socket")
        arguments = "pack", "-", "--limit=record=1M", "-o", "small.seq"
        self.fails(*arguments, stdin=self.tar(), saying="longlong does not fit in a record")
        self.assertNotIn("small.seq", self.names())

    def test_a_full_disk_is_an_error(self):
        (self.folder / "full.tar").symlink_to("/dev/full")
        self.fails("unpack", "all.seq", "-o", "full.tar", saying="full.tar: .*No space left")
