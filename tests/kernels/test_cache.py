import signal
import subprocess
import sys

import pytest

KERNELS = """
from quatsal.kernels.jit import kernel
from callee import inner

@kernel
def outer():
    return inner()
"""
CALL = "print(outer(), sum(outer.stats.cache_misses.values()))"
ON_COMPILING = """
from numba.core import event

class Listener(event.Listener):
    def on_start(self, started):
        interrupt(started.data["dispatcher"].py_func.__name__)
    def on_end(self, ended):
        pass

event.register("numba:compile", Listener())
"""
SUSPEND = """
import os, signal

def interrupt(name):
    print("compiling", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""
RACE = """
import threading
rival = threading.Thread(target=inner)

def interrupt(name):
    if name == "outer":
        rival.start()
        rival.join(0.1)
"""


def write_callee(folder, value):
    source = f"from quatsal.kernels.jit import kernel\n@kernel\ndef inner():\n    return {value}\n"
    (folder / "callee.py").write_text(source)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Run a script beside a kernel that calls another, with a cache of their own."""
    (tmp_path / "kernels.py").write_text(KERNELS)
    write_callee(tmp_path, 1)
    # A file in the cache folder's place makes the install read-only, even for root.
    (tmp_path / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    started = []

    def start(script=CALL):
        command = [sys.executable, "-B", "-c", f"from kernels import *\n{script}"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def output(process):
    return process.communicate(timeout=120)[0].strip()


def test_a_kernel_compiles_once_until_one_that_it_calls_changes(start, tmp_path):
    # Meanwhile another thread asks for the kernel that this one is about to need.
    assert output(start(RACE + ON_COMPILING + CALL)) == "1 1"
    assert output(start()) == "1 0"
    write_callee(tmp_path, 2)
    (stored,) = tmp_path.glob("cache/**/callee.*.nbc")
    stored.write_bytes(stored.read_bytes()[:100])  # as a power cut may leave it
    assert output(start(f"assert inner() == 2\n{CALL}")) == "2 1"


def test_with_nowhere_to_write_it_still_runs(start, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "kernels.py"))
    assert output(start()) == "1 1"


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="processes cannot be suspended here")
def test_a_suspended_process_holds_up_no_other(start):
    assert start(SUSPEND + ON_COMPILING + CALL).stdout.readline() == "compiling\n"
    assert output(start()) == "1 1"
