from dataclasses import fields

import pytest

from coref_opt.comparison.settings import Settings
from coref_opt.pipeline.setup import CHOICES, Setup, recorded
from coref_opt.report.provenance import provenance


def facts(setup):
    return provenance(Settings(objective="all", threshold=0.5, time_limit=None, singletons="drop", setup=setup))


@pytest.mark.parametrize("scorer", CHOICES["scorer"])
def test_every_flag_and_every_choice_has_words(scorer):
    switches = {field.name: True for field in fields(Setup) if field.default is False}
    for name, values in CHOICES.items():
        for value in values:
            flags = recorded(Setup(**{"scorer": scorer, name: value}, **switches, gender_file="counts"))
            shown = facts(flags | {"model": "ab12", "gender_counts": "cd34", "one_per_source": True})
            assert "Other settings" not in shown
            assert not any(f"{name} {value}" in fact for fact in shown.values())


def test_flags_without_effect_are_left_out_and_unknown_ones_are_shown_as_stored():
    shown = facts(recorded(Setup()) | {"mentions": "new", "later": 3})
    assert shown["Scores"] == "gradient boosting (boosted); a 3-sentence window"
    assert (shown["Mentions"], shown["Other settings"]) == ("mentions new", "later 3")
