from tests.linguistics.notation import kept_apart

NAMES = (
    "[ Woody/PROPN/0/root Allen/PROPN/1/flat ]",
    "[ Woody/PROPN/0/root ]",
    "[ Mr./PROPN/0/root Allen/PROPN/1/flat ]",
)


def test_partial_match_is_not_transitive():
    assert kept_apart("III", *NAMES) == [("Woody", "Mr. Allen")]
    assert kept_apart("II", *NAMES) == []


def test_names_match_without_syntax_too():
    assert kept_apart("III", "[ Woody Allen ]", "[ Woody ]", "[ Mr. Allen ]") == [("Woody", "Mr. Allen")]


def test_a_title_is_no_match():
    assert kept_apart("III", "[ Mr. Allen ]", "[ Mr. Baker ]") == [("Mr. Allen", "Mr. Baker")]


def test_nouns_match_by_head_and_pronouns_match_anything():
    lines = ("[ the old mill by the weir ]", "[ that mill ]", "[ it ]", "[ the weir ]")
    assert kept_apart("III", *lines) == [("the old mill by the weir", "the weir"), ("that mill", "the weir")]


def test_a_german_compound_matches_its_last_part():
    lines = ("[ Kreisstadt/NOUN/0/root ]", "[ Stadt/NOUN/0/root ]", "[ Kreis/NOUN/0/root ]")
    assert kept_apart("III", *lines, language="de") == [("Kreisstadt", "Kreis"), ("Stadt", "Kreis")]
