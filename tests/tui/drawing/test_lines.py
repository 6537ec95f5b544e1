from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from roundtable_tui.tui.drawing.lines import box, fit, shortened, spread, width_of, wrap

words = st.text("ab 　漢字é\n", max_size=120)
row = words.map(lambda text: ((text.replace("\n", ""), ""), ("漢x", "bold")))


@given(words, st.integers(2, 40))
def test_wrapping_fits_and_loses_only_spaces(text, width):
    rows = wrap(text, width)
    assert all(cell_len(each) <= width for each in rows)
    assert "".join("".join(rows).split()) == "".join(text.split())


@given(row, row, st.integers(20, 60))
def test_rows_and_boxes_are_exactly_as_wide_as_asked(left, right, width):
    lines = [fit(left, width), spread(left, right, width), *box(left, right, [right], width, "")]
    assert {width_of(line) for line in lines} == {width}


@given(st.text("ab/ 漢字", max_size=40), st.integers(0, 30))
def test_a_shortened_name_fits(name, width):
    assert cell_len(shortened(name, width)) <= width


def test_shortened_names_can_be_told_apart():
    assert shortened("openrouter/qwen/qwen3-8b", 12) == "…/qwen3-8b"
    assert shortened("lab/llama-4-maverick-17b", 12) == "llama-4…-17b"
    assert shortened("山田太郎左衛門 12", 12) == "山田太郎…12"


def test_wide_script_fills_the_row():
    assert wrap("Sam holds: 整合性が最も重要", 17) == ["Sam holds: 整合性", "が最も重要"]
