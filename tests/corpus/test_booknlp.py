import csv

import pytest

from coref_opt.corpus.files import read_corpus
from coref_opt.plumbing.errors import InputError, InputWarning
from tests.corpus.samples import texts

WORDS = ['"', "Zoë", ",", '"', "she", "said"]
TOKENS = [["sentence_ID", "token_ID_within_document", "word"], *([n // 4, n, word] for n, word in enumerate(WORDS))]
HEADER = ["COREF", "start_token", "end_token", "text"]
MENTIONS = [[7, 0, 3, '" Zoë , "'], [7, 4, 4, "she"]]


def write(folder, mentions=MENTIONS, tokens=TOKENS):
    for name, rows in (("book.entities", [HEADER, *mentions]), ("book.tokens", tokens)):
        (folder / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
    return folder / "book.entities"


@pytest.mark.filterwarnings("error", "ignore:.*is not Unicode")
@pytest.mark.parametrize("delimiter", [None, "\t", ",", ";"])
def test_as_booknlp_or_a_spreadsheet_saves_it(tmp_path, delimiter):
    write(tmp_path).with_suffix(".quotes").write_text("quote_start\tquote_end\n")
    for name, rows in (("book.entities", [HEADER, *MENTIONS]), ("book.tokens", TOKENS)) if delimiter else ():
        with (tmp_path / name).open("w", encoding="cp1252", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([*rows, [""] * 3])
    [document] = read_corpus(tmp_path)
    assert (document.id, len(document.sentences), texts(document)) == ("book", 2, [['" Zoë , "', "she"]])


def test_the_tokens_of_another_book_are_noticed(tmp_path):
    with pytest.warns(InputWarning, match="line 2: text is not what book.tokens has"):
        list(read_corpus(write(tmp_path, [[7.0, 4.0, 4.0, "he"]])))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mentions": [[7, 5, 6, "said"]]}, "book.entities, line 2: .* among the 6 of book.tokens"),
        ({"mentions": [[7, 5]]}, "book.entities, line 2: the row has 2 cells"),
        ({"tokens": TOKENS[:2] + TOKENS[3:]}, "book.tokens, line 3: expected token 1"),
        ({"tokens": [row[:2] for row in TOKENS]}, "book.tokens, line 1: the header has no column word"),
    ],
)
def test_faults_name_file_line_and_cause(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        list(read_corpus(write(tmp_path, **changes)))


def test_the_tokens_are_needed(tmp_path):
    path = write(tmp_path)
    (tmp_path / "book.tokens").unlink()
    with pytest.raises(InputError, match=r"put book\.tokens beside this file"):
        list(read_corpus(path))
