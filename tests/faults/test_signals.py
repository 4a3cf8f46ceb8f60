"""seqtool is killed, or told to stop, while it writes."""

import fcntl
import random
import signal
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from cli.harness import SEQTOOL, SeqtoolTest
from settings import SCALE

KILLS = 10 * SCALE
LAYOUTS = (("--layout", "none"), ("--layout", "record"), ("--block-size", "20K"))


def lines(first, end):
    return b"".join(b"%d\t%s\n" % (n, b"%x " % (n * n) * (n % 200)) for n in range(first, end))


class SignalTest(SeqtoolTest):
    @contextmanager
    def started(self, *arguments):
        with subprocess.Popen(
            [SEQTOOL, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd=self.folder,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def wait_until(self, condition, process):
        deadline = time.monotonic() + 120
        while not condition():
            if process.poll() is not None:
                self.fail(f"it ended early: {process.stderr.read()}")
            self.assertLess(time.monotonic(), deadline, "it hangs")
            time.sleep(0.002)

    def intact_part(self, name):
        command = [SEQTOOL, "cat", name]
        return subprocess.run(command, capture_output=True, cwd=self.folder, timeout=120).stdout

    def stop(self, process, number):
        process.send_signal(number)
        self.assertEqual(process.wait(120), -number)
        self.assertEqual(process.stderr.read(), b"")


class Killed(SignalTest):
    def kill_appender(self, chance, options, first):
        """Returns the records that were seen flushed, and all that were sent."""
        flushed = lines(first, first + chance.randrange(1, 50))
        rest = lines(first + flushed.count(b"\n"), first + 2000)
        command = ("write", "-a", "--drop-torn-tail", "--flush-every", "1ms", "-o", "log")
        with self.started(*command, *options) as process:
            process.stdin.write(flushed)
            self.wait_until(lambda: self.intact_part("log").endswith(flushed), process)
            sent = rest[: chance.randrange(len(rest))]
            process.stdin.write(sent)
            time.sleep(chance.random() * 0.003)
            process.kill()
            self.assertEqual(process.wait(), -signal.SIGKILL)
        return flushed, flushed + sent

    def test_appender_loses_nothing_flushed(self):
        chance, torn = random.Random(1), 0
        for _ in range(KILLS // 2):
            options, kept = (*chance.choice(LAYOUTS), "-T", chance.choice("12")), b""
            for _ in range(2):
                flushed, sent = self.kill_appender(chance, options, kept.count(b"\n"))
                intact = self.intact_part("log")
                self.assertTrue(intact.startswith(kept + flushed))
                self.assertTrue((kept + sent).startswith(intact))
                kept = intact
            mended = self.run_seqtool(
                "write", "-a", "--drop-torn-tail", "-o", "log", stdin=b"a\tz\n"
            )
            torn += b"dropped" in mended.stderr
            self.assertTrue(self.seqtool("cat", "log") == kept + b"a\tz\n")
            (self.folder / "log").unlink()
        print(f"{KILLS} kills; {torn} of {KILLS // 2} files ended torn", file=sys.stderr)

    def test_atomic_writer_leaves_all_or_nothing(self):
        chance, text, kills, whole = random.Random(2), lines(0, 2000), 0, 0
        self.save("in", text)
        duration = 0.05
        while kills < KILLS:
            old = chance.choice((None, b"old"))
            if old:
                self.save("out", old)
            with self.started("write", "in", "-f", "-o", "out", *chance.choice(LAYOUTS)) as process:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(chance.random() * duration)
                process.kill()
                self.assertIn(process.wait(), (0, -signal.SIGKILL))
            killed = process.returncode != 0
            # Keeps the kills spread over the whole run, whatever the machine's speed.
            duration *= 1.05 if killed else 0.8
            kills += killed
            if not killed or (self.load("out") if "out" in self.names() else None) != old:
                self.assertTrue(self.seqtool("cat", "out") == text)
                whole += killed
            for name in set(self.names()) - {"in"}:
                self.assertRegex(name, r"^out$|^\.")
                (self.folder / name).unlink()
        print(f"{kills} kills; {whole} after the rename", file=sys.stderr)


class Stopped(SignalTest):
    def test_atomic_writers_remove_their_temporaries(self):
        text = lines(0, 2000)
        sequence_file = self.seqtool("write", "--layout", "none", "-o", "-", stdin=text)
        for command, data in (
            ("write -", text),
            ("compress - --codec gzip", text),
            ("convert - --parts 3", sequence_file),
            ("sort - --map", sequence_file),
        ):
            for number in (signal.SIGINT, signal.SIGTERM):
                with self.subTest(command), self.started(*command.split(), "-o", "out") as process:
                    process.stdin.write(data)
                    self.wait_until(self.names, process)
                    self.stop(process, number)
                    self.assertEqual(self.names(), [])

    def test_a_writer_stops_although_nobody_reads_its_pipe(self):
        self.write_file("in", lines(0, 20_000), "--layout=none")
        for options in "-T1 --codec=snappy", "-T3 --codec=snappy", "-T3":
            arguments = "convert", "in", "-o", "-", *options.split()
            with self.subTest(options), self.started(*arguments) as process:
                self.wait_until(lambda: not is_drained(process.stdout), process)
                self.wait_until(lambda: is_asleep(process.pid), process)
                self.stop(process, signal.SIGTERM)
            with self.subTest(options), self.started(*arguments) as process:
                process.stdout.close()
                self.assertEqual(process.wait(120), -signal.SIGPIPE)

    def test_appender_flushes_every_whole_line(self):
        expected = b""
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.started("write", "-a", "-o", "log") as process:
                text = lines(number, 300)
                process.stdin.write(text + b"half\ta li")
                self.wait_until(lambda: is_drained(process.stdin), process)
                self.stop(process, number)
            expected += text
            self.assertTrue(self.seqtool("cat", "log") == expected)
            self.assertEqual(self.names(), ["log"])


def is_asleep(pid):
    return Path(f"/proc/{pid}/stat").read_text().split()[2] == "S"


def is_drained(pipe):
    return fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)) == bytes(4)
