"""Commands in awkward surroundings: closed or full streams, and too little memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import besovcheck

IDENTITY = '{"layers": [{"weight": [[1]]}]}'
PROVE = ("certify", "net.json", "square", "--eps", "1/4")


@pytest.fixture
def spawn(project):
    project.write("net.json", IDENTITY)

    def spawned(*words, **streams):
        command = [sys.executable, "-m", "besovcheck", *words]
        return subprocess.run(command, **{"stderr": subprocess.PIPE, **streams}, text=True, timeout=120)

    return spawned


@pytest.mark.parametrize("words", [PROVE, (*PROVE, "--json")])
def test_a_closed_pipe_is_not_a_refutation(spawn, words):
    reader, writer = os.pipe()
    os.close(reader)
    finished = spawn(*words, stdout=writer)
    os.close(writer)
    assert (finished.returncode, finished.stderr) == (141, "")


@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_closed_stream_leaves_the_exit_status(spawn, descriptor):
    assert spawn(*PROVE, preexec_fn=lambda: os.close(descriptor)).returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_disk_gets_one_line(spawn):
    with Path("/dev/full").open("w") as full:
        finished = spawn(*PROVE, stdout=full)
    assert (finished.returncode, finished.stderr) == (2, "besovcheck: [Errno 28] No space left on device\n")


def test_running_out_of_memory_gets_one_line(project, monkeypatch):
    monkeypatch.setattr("besovcheck.loaders.load", lambda path: bytearray(2**62))
    assert "memory ran out" in project.refusal("inspect", "net.json")


def test_what_a_function_writes_to_the_descriptor_stays_out_of_the_json(project):
    project.write("noisy.py", "import os\ndef f(x): return x[:, 0] * os.write(1, b'!')")
    words = "approximate noisy.py:f --dim 1 --degree 1 --smoothness 1/4 --terms 4 -o net.json --json"
    outcome = project.command(*words.split())
    assert json.loads(outcome.out)["budget"] == 4
    assert "!" in outcome.err


def test_a_network_file_given_to_run_is_sent_to_certify(project):
    assert "besovcheck certify" in project.refusal("run", project.write("net.json", IDENTITY))


@pytest.mark.parametrize("shapes", [[[1, 2**23]], [[2**23, 1], [1, 2**23]], [[2**16, 2**16]] * 3])
def test_a_short_file_cannot_claim_a_vast_network(project, shapes):
    project.write("net.json", json.dumps({"layers": [{"shape": shape, "entries": []} for shape in shapes]}))
    assert "units with no weight" in project.refusal("inspect", "net.json")


def test_a_report_is_true_only_if_it_is_ok_and_says_why_not():
    proved, refuted = (besovcheck.certify([([[1]], [0])], "square", eps=eps) for eps in ("1/4", "1/5"))
    assert proved and not refuted
    assert repr(proved) == "<Report 1 proved>"
    assert repr(refuted).startswith("<Report 1 refuted; error: net(1/2) = 1/2, off by 1/4")
    assert [result.id for result in refuted] == ["error"]
    assert "error" in refuted and "support" not in refuted
