"""What all command-line tests share. SEQFILE_BUILD names the build folder."""

import contextlib
import os
import pty
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SEQFILE_BUILD", ROOT / "build")).resolve()
SEQTOOL = BUILD / "seqtool"
FIXTURES = ROOT / "fixtures"
CORPUS = Path(os.environ.get("SEQFILE_CORPUS", ROOT.parent / "shared" / "corpus"))

# A sanitizer's report must not pass for seqtool's own exit status 1.
for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
    os.environ[variable] = "exitcode=66"


def raw_records(records):
    """(key, value) pairs of serialized bytes, as `--format raw` has them."""
    return b"".join(struct.pack(">i", len(part)) + part for record in records for part in record)


class SeqtoolTest(unittest.TestCase):
    """Each test runs seqtool inside an empty folder of its own, `self.folder`."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="seqtool-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_seqtool(self, *arguments, stdin=b"", status=0, **options):
        command = [SEQTOOL, *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, capture_output=True, cwd=self.folder, timeout=300, **options
        )
        self.assertEqual(result.returncode, status, result.stderr.decode(errors="replace"))
        return result

    def seqtool(self, *arguments, **options):
        """The output of a command that must succeed."""
        return self.run_seqtool(*arguments, **options).stdout

    def fails(self, *arguments, saying, status=1, **options):
        """The output of a command that must fail, with a message that matches `saying`."""
        result = self.run_seqtool(*arguments, status=status, **options)
        self.assertRegex(result.stderr.decode(), saying)
        return result.stdout

    def on_terminal(self, *arguments, status=0):
        """What a command shows on a terminal, messages included, with LF for CRLF."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        command = [SEQTOOL, *arguments]
        screen = b""
        with subprocess.Popen(command, stdout=theirs, stderr=theirs, cwd=self.folder) as process:
            os.close(theirs)
            with contextlib.suppress(OSError):  # which is how a terminal says that it is closed
                while chunk := os.read(ours, 4096):
                    screen += chunk
        self.assertEqual(process.returncode, status, screen)
        return screen.replace(b"\r\n", b"\n")

    def write_file(self, name, content, *options):
        """Makes a SequenceFile with `seqtool write`, and returns its bytes."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.seqtool("write", "-", "-o", name, "--no-fsync", *options, stdin=content)
        return self.load(name)

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def load(self, name):
        return (self.folder / name).read_bytes()

    def names(self, folder="."):
        """All that a folder holds, hidden files included."""
        return sorted(path.name for path in (self.folder / folder).iterdir())
