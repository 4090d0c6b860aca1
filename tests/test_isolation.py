import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from user_code import SPLINE, SQUARE


def spline_that(action):
    return f"""{SPLINE}{SQUARE}
import ctypes, os, sys, warnings
def bspline(m, x):
    result = right(m, x)
    if m == 3:
        {action}
    return result
def square_network(eps):
    return square(teeth_for(max(eps, 1e-6)))
import besovcheck
square_network = besovcheck.takes(eps=("1/64", 1))(square_network)
"""


def run(project, action, *words):
    project.write("mine.py", spline_that(action))
    return project.run("mine.py", "-k", "bspline.values or square.error", *words)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("raise KeyError('oh')", "raised KeyError: 'oh'"),
        ("sys.exit(0)", "raised SystemExit"),
        ("raise KeyboardInterrupt", "raised KeyboardInterrupt"),
        ("os._exit(0)", "ended the process (exit status 0)"),
        ("ctypes.string_at(0)", "ended the process (SIGSEGV)"),
        ("while True: print('x' * 1000)", "did not return within 1 s"),
        ("10 ** 10 ** 10", "did not return within 1 s"),
        ("return result * np.nan", "NaN"),
        ("return result[:, None]", "returned the shape"),
        ("return None", "returned None"),
    ],
)
def test_misbehaviour_refutes_with_its_input_and_the_run_goes_on(project, action, message):
    outcome = run(project, action, *["--timeout", "1"] * ("within" in message), "--scripts", "s")
    result = outcome.results["bspline.values"]
    assert (outcome.status, result["verdict"], result["witness"]["degree"]) == (1, "refuted", 3)
    assert result["message"].startswith("bspline(3, [")
    assert message in result["message"]
    assert outcome.results["square.error"]["verdict"] == "passed"
    assert subprocess.run([sys.executable, "s/repro_bspline_values.py"], capture_output=True).returncode


@pytest.mark.parametrize(
    ("action", "note"),
    [
        ("print('from Python')", "printed 'from Python'"),
        ("ctypes.CDLL(None).puts(b'from C')", "printed 'from C'"),
        ("os.system('echo from a shell >&2')", "printed 'from a shell'"),
        ("warnings.warn('careful')", "warned: careful"),
        ("x[:] = 7", "changed its input in place"),
    ],
)
def test_bad_habits_are_noted_and_change_no_verdict(project, action, note):
    outcome = run(project, action)
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.results["bspline.values"]["notes"][0].startswith("bspline(3, [")
    assert note in outcome.results["bspline.values"]["message"]


def test_the_users_own_process_settings_are_harmless(project):
    settings = """
        import os, warnings
        np.seterr(all="raise")
        warnings.simplefilter("error")
        os.write(log := os.open("log.txt", os.O_RDWR | os.O_CREAT), b"kept")
        os.dup2(log, 2)
        os.chdir("/")
        bspline = right
    """
    assert project.run(project.write("mine.py", SPLINE, settings), "-k", "bspline.values").status == 0
    assert Path("log.txt").read_text() == "kept"


def test_a_generator_that_hangs_as_it_is_read_is_refuted(project):
    project.write("mine.py", "def sparse_grid_indices(d, m, K):\n    while True: pass\n    yield")
    outcome = project.run("mine.py", "-k", "sparse_grid", "--timeout", "0.5")
    assert outcome.status == 1
    assert any("did not return" in result["message"] for result in outcome.results.values())


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(("workers", "sent"), [("1", signal.SIGINT), ("2", signal.SIGINT), ("2", signal.SIGKILL)])
def test_an_interrupted_run_leaves_no_process(project, workers, sent):
    project.write(
        "mine.py",
        """
        import os, signal, subprocess
        def bspline(m, x):
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            os.mkdir(f"pids/{os.getpid()} {os.getppid()} {subprocess.Popen(['sleep', '600']).pid}")
            while True: pass
        """,
    )
    Path("pids").mkdir()
    command = [sys.executable, "-m", "besovcheck", "run", "mine.py", "-n", workers]
    # A shell starts its background jobs with Ctrl-C ignored, and children inherit that.
    at_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=at_a_terminal) as process:
        wait_until(lambda: len(list(Path("pids").iterdir())) == int(workers))
        os.kill(process.pid, sent)
        assert process.communicate()[1] == ""
    assert process.returncode == (130 if sent is signal.SIGINT else -sent)
    wait_until(lambda: not any(is_alive(pid) for entry in Path("pids").iterdir() for pid in entry.name.split()))
