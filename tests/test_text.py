import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from roundtable_tui.text import clean, one_line


@given(st.text(st.characters()), st.integers(0, 40))
def test_cleaning_leaves_no_control_character_however_the_text_is_cut(text, cut):
    cleaned = clean(text[:cut]) + clean(text[cut:])
    assert cleaned == clean(text) == clean(cleaned)
    assert all(c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs") for c in cleaned)


def test_an_escape_sequence_is_shown_and_markup_is_left_alone():
    assert clean("\x1b[2J list[int] [/bold]\r\n") == "␛[2J list[int] [/bold]\n"


def test_one_line_is_cut_to_its_limit():
    assert one_line("one\n two  three", 9) == "one two…"
