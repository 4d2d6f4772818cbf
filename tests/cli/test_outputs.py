import shutil

import pytest

from coref_opt.inputs.sample import sample_folder


@pytest.fixture
def corpus_file(tmp_path):
    return next(shutil.copytree(sample_folder(), tmp_path / "corpus").glob("*.conllu"))


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_not_replaced_under_another_name(cli, corpus_file, tmp_path, link):
    alias, before = tmp_path / "alias.conll", corpus_file.read_bytes()
    getattr(alias, link)(corpus_file)
    status, _, err = cli("convert", corpus_file, alias)
    assert (status, "part of the input" in err, alias.read_bytes()) == (2, True, before)


def test_an_input_folder_takes_a_new_file_but_keeps_its_own(cli, corpus_file):
    folder, before = corpus_file.parent, corpus_file.read_bytes()
    assert (cli("convert", folder, corpus_file).status, corpus_file.read_bytes()) == (2, before)
    assert cli("convert", corpus_file, folder / "new.conllu").status == 0
