import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from besovcheck.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def results(self):
        return {result["id"]: result for result in json.loads(self.out)["results"]}


class Project:
    """A user's folder, which is the current one."""

    def __init__(self, folder, capture):
        self.folder, self._capture = folder, capture

    def write(self, name, *parts):
        path = Path(self.folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(map(textwrap.dedent, parts)), encoding="utf-8")
        return name

    def command(self, *words):
        status = main(list(words))
        return Outcome(status, *self._capture.readouterr())

    def run(self, *words):
        return self.command("run", "--profile", "quick", "--json", *words)

    def refusal(self, *words):
        """The one line with which a command exits 2."""
        outcome = self.command(*words)
        assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1), outcome
        return outcome.err


@pytest.fixture
def project(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, capfd)
