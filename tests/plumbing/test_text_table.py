from coref_opt.plumbing.text_table import aligned


def test_labels_are_flush_left_and_figures_flush_right_by_their_width_on_screen():
    assert aligned([["a", "b", "F"], ["日本", "xyz", "10"]], labels=2).splitlines() == [
        "a     b     F",
        "-------------",
        "日本  xyz  10",
    ]


def test_a_very_long_label_gets_a_line_of_its_own():
    assert aligned([["id", "F"], ["very long", "1,000"]], rule=False, widest=4).splitlines() == [
        "id      F",
        "very long",
        "    1,000",
    ]
