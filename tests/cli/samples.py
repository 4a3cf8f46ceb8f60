"""Text for the tests to write and compress."""

import random

ROWS = [b"key%d\tvalue number %d\n" % (n, n * n) for n in range(3000)]
TEXT = b"".join(ROWS)


def lines(keys):
    """A row for each key, with a value that gives its place."""
    return "".join(f"{key}\tv{number}\n" for number, key in enumerate(keys)).encode()


def prose(size, seed=1):
    generator = random.Random(seed)
    words = [f"w{generator.getrandbits(24):x}" for _ in range(500)] + ["\n"] * 50
    return " ".join(generator.choices(words, k=size // 4)).encode()[:size]


LONG = prose(2_300_000)
SHORT = LONG[:5000]
