"""Runs the installed programs as a user's script does. CTest sets the environment."""

import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Iterable
from pathlib import Path
from typing import Any

PREFIX = Path(os.environ["PIN_PREFIX"])
BUILT = Path(os.environ["PIN_BUILT"])
HAS_CUDA = os.environ["PIN_CUDA"] == "1"

PASSED, FAILED, BAD_USAGE, COULD_NOT_RUN = 0, 1, 2, 77

Word = str | int | Path
Json = dict[str, Any]


class Pin(unittest.TestCase):
    """Each test works in an empty folder of its own, and sees no GPU unless it asks to."""

    maxDiff = None
    hides_gpus = True

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="assay pin ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {**os.environ, "ASSAY_REQUIRE_GPU": ""}
        if self.hides_gpus:
            self.environment["CUDA_VISIBLE_DEVICES"] = ""

    def start(self, *words: Word) -> subprocess.CompletedProcess[str]:
        command = [str(word) for word in words]
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )

    def expect(self, status: int, *words: Word) -> str:
        """Gives the standard output of a command that must end with `status`."""
        done = self.start(*words)
        self.assertEqual(done.returncode, status, f"{done.args}\n{done.stdout}{done.stderr}")
        return done.stdout

    def assay(self, status: int, *words: Word) -> str:
        return self.expect(status, PREFIX / "bin/assay", *words)

    def document(self, status: int, *words: Word) -> Json:
        parsed: Json = json.loads(self.assay(status, *words, "--json"))
        return parsed

    def check(self, status: int, subject: Word, *words: Word, cases: int = 100) -> Json:
        options = f"--seed 1 --jobs 1 --family small --shrink-time 2 --cases {cases}".split()
        return self.document(status, "check", "--subject", subject, *options, *words)

    def assert_includes(self, found: Iterable[str], promised: str) -> None:
        """A later release may add names, and may drop none."""
        self.assertEqual(sorted(set(promised.split()) - set(found)), [], "these are gone")

    def assert_each(self, results: Json, operations: str, verdict: str) -> None:
        counts = results["operations"]
        self.assert_includes((op for op in counts if counts[op][verdict] > 0), operations)
