"""What the build under test can do."""

import functools
import json
import subprocess

from cli.harness import SEQTOOL


@functools.cache
def built_codecs():
    """The extension of each, by its name."""
    rows = map(json.loads, subprocess.check_output([SEQTOOL, "codecs", "--json"]).splitlines())
    return {row["name"]: row["extension"] for row in rows if not row["missing_library"]}
