"""Runs the command and pytest as a user of the wheel does."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SUBJECTS = Path(__file__).parent / "subjects"


@dataclass
class Run:
    status: int
    output: str
    errors: str

    @property
    def json(self) -> dict[str, Any]:
        assert self.output, self.errors
        return dict(json.loads(self.output))

    def failure_of(self, op: str) -> dict[str, Any]:
        found = [each for each in self.json["failures"] if each["case"].startswith(f"op={op} ")]
        assert found, f"{op} did not fail: {self.errors}"
        return dict(found[0])


def python(*words: object, folder: Path | None = None, **variables: str) -> Run:
    command = [sys.executable, *map(str, words)]
    settings = os.environ | variables
    result = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=settings)
    return Run(result.returncode, result.stdout, result.stderr)


def check(subject: Path, *words: object, **variables: str) -> Run:
    command = "-m", "assay", "check", "--json", "--seed=1", "--subject", subject, *words
    return python(*command, folder=None, **variables)


def written(file: Path, source: str) -> Path:
    file.parent.mkdir(exist_ok=True)
    file.write_text("import assay, numpy as np\n" + textwrap.dedent(source))
    return file
