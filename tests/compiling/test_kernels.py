import ctypes
import os

import numpy as np
import pytest

import coref_opt
from coref_opt.compiling.clock import is_past, now
from coref_opt.compiling.kernels import SWITCH, Kernel, compiling, in_place, kernel, timed
from coref_opt.compiling.machine_code import heeding_lost_interrupts


@in_place
def _step(counts):
    for place in range(len(counts)):
        counts[place] += 1


def _count(counts, rounds, deadline):
    for _ in range(rounds):
        if is_past(deadline):
            break
        _step(counts)
    return counts[0]


@pytest.fixture
def count(monkeypatch, tmp_path):
    """A kernel that has no machine code, in a process with a tenth of a second of budget."""
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        pytest.skip("needs compiling, which NUMBA_DISABLE_JIT forbids")
    monkeypatch.setenv(SWITCH, "auto")
    monkeypatch.setattr(Kernel, "plain_budget", 0.1)
    monkeypatch.setattr("coref_opt.compiling.cache.roots", lambda: ([], tmp_path))
    return kernel(_count)


def test_calls_run_plain_until_the_budget_is_spent(count):
    assert (type(count(np.zeros(3, np.int64), 5, np.inf)), count.machine_code) == (int, None)
    while Kernel.plain_budget > 0:
        assert count(np.zeros(3, np.int64), 1000, np.inf) == 1000
    assert count.machine_code is None
    assert count(np.zeros(3, np.int64), 1000, np.inf) == 1000
    assert count.machine_code is not None


def test_large_arrays_get_machine_code_at_once(count):
    assert count(np.zeros(10**6, np.int64), 1, np.inf) == 1
    assert count.machine_code is not None


@pytest.mark.parametrize(("rounds", "limit", "budget"), [(10**6, 600, 0.1), (10**15, 0.2, 600)])
def test_only_a_compiled_attempt_is_timed_once_plain_python_is_too_slow(count, rounds, limit, budget):
    Kernel.plain_budget, starts = budget, []

    def attempt(deadline):
        starts.append(now())
        return count(np.zeros(3, np.int64), rounds, deadline)

    _, timing = timed(attempt, limit, may_repeat=True)
    assert len(starts) > 1
    assert not timing.uncompiled
    assert timing.seconds < now() - starts[-1] + 0.001


def test_machine_code_is_read_from_a_folder_that_cannot_be_written(count, monkeypatch, tmp_path):
    with compiling("always"):
        count(np.zeros(3, np.int64), 5, np.inf)
    monkeypatch.setattr("coref_opt.compiling.cache.roots", lambda: ([tmp_path], None))
    Kernel.plain_budget, fresh = 600, kernel(_count)
    _, timing = timed(lambda deadline: fresh(np.zeros(3, np.int64), 5, deadline), 600, may_repeat=True)
    assert not timing.uncompiled


def test_a_function_of_the_user_is_called_once_and_marked(count):
    calls = []

    def decoder(problem):
        calls.append(count(np.zeros(3, np.int64), 10**6, np.inf))
        return []

    assert coref_opt.solve(coref_opt.Problem(1, pairs=[]), decoder).uncompiled
    assert calls == [10**6]


def test_an_unknown_value_of_the_switch_is_refused(monkeypatch):
    monkeypatch.setenv(SWITCH, "yes")
    with pytest.raises(coref_opt.InputError, match="COREF_OPT_COMPILE 'yes'"):
        coref_opt.solve(coref_opt.Problem(1, pairs=[]))


def test_a_ctrl_c_within_a_callback_from_c_is_not_lost():
    @ctypes.CFUNCTYPE(None)
    def callback():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), heeding_lost_interrupts():
        callback()
