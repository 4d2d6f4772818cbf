import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import coref_opt as co
from coref_opt.inputs.sample import sample_folder
from coref_opt.pipeline.building import build_with
from coref_opt.problem.files import problem_line
from coref_opt.workers.dispatch import Workers

pytestmark = pytest.mark.filterwarnings("ignore:running 1 jobs")


def documents():
    return list(co.read_corpus(sample_folder()))[::-4]


def lines(jobs, **flags):
    return list(map(problem_line, build_with(jobs, documents(), co.Setup(**flags), None)))


@pytest.mark.parametrize(
    "flags", [{}, {"scorer": "ib1", "semantic": True}, {"scorer": "link-type", "mentions": "detected"}], ids=str
)
def test_worker_processes_build_the_same_problems(flags):
    assert lines(Workers(2), **flags) == lines(None, **flags)


class Counting(ThreadPoolExecutor):
    calls = 0

    def submit(self, *arguments):
        self.calls += 1
        return super().submit(*arguments)


def test_compare_gives_an_executor_the_documents_and_the_folds(tmp_path):
    co.write_corpus(documents(), tmp_path / "three.conllu")
    with Counting(2) as threads:
        co.compare(tmp_path / "three.conllu", ["balas"], executor=threads)
    assert threads.calls == 3 + 3 + 3  # documents, folds and rows


def test_a_file_of_this_machine_is_not_asked_of_an_executor(tmp_path):
    (genders := tmp_path / "genders").write_text("anna\t0 9 0 0\n")
    with Counting(1) as threads:
        assert lines(Workers(executor=threads), scorer="link-type", gender_file=str(genders))
    assert threads.calls == 0


def test_bad_input_and_a_dead_worker_are_reported(tmp_path):
    with pytest.raises(co.InputError, match="absent"):
        lines(Workers(2), scorer="link-type", gender_file=str(tmp_path / "absent"))
    with pytest.raises(ChildProcessError, match="the worker process ended with status 3"):
        Workers(2).map(os._exit, [3])
