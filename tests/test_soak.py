"""A short fault run. `make soak` is the long one."""

import subprocess
import sys

import pytest


@pytest.mark.server
def test_nothing_is_lost_under_faults(pytestconfig):
    command = [sys.executable, "-m", "benchmarks.soak", "--seeds", "1", "--messages", "400"]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)

    assert run.returncode == 0, run.stdout + run.stderr
    assert "Seed 1 passed" in run.stdout
