"""The benchmarks' command lines."""

import subprocess
import sys

import pytest


@pytest.mark.slow
def test_a_brain_that_is_too_small_is_refused_before_any_is_measured():
    command = [sys.executable, "-m", "secondsource.evals.benchmarks.brain_scale", "1000", "100"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "100 pages are too few" in done.stderr and "Traceback" not in done.stderr
