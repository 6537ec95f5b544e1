from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from roundtable_tui.tui.drawing.lines import (
    fit_line,
    justify_line,
    line_width,
    render_box,
    shorten_name,
    wrap_text,
)

words = st.text("ab 　漢字é\n", max_size=120)
row = words.map(lambda text: ((text.replace("\n", ""), ""), ("漢x", "bold")))


@given(words, st.integers(2, 40))
def test_wrapping_fits_and_loses_only_spaces(text, width):
    rows = wrap_text(text, width)
    assert all(cell_len(each) <= width for each in rows)
    assert "".join("".join(rows).split()) == "".join(text.split())


@given(row, row, st.integers(20, 60))
def test_rows_and_boxes_are_exactly_as_wide_as_asked(left, right, width):
    lines = [
        fit_line(left, width),
        justify_line(left, right, width),
        *render_box(left, right, [right], width, ""),
    ]
    assert {line_width(line) for line in lines} == {width}


@given(st.text("ab/ 漢字", max_size=40), st.integers(0, 30))
def test_a_shortened_name_fits(name, width):
    assert cell_len(shorten_name(name, width)) <= width


def test_shortened_names_can_be_told_apart():
    assert shorten_name("openrouter/qwen/qwen3-8b", 12) == "…/qwen3-8b"
    assert shorten_name("lab/llama-4-maverick-17b", 12) == "llama-4…-17b"
    assert shorten_name("山田太郎左衛門 12", 12) == "山田太郎…12"


def test_wide_script_fills_the_row():
    assert wrap_text("Sam holds: 整合性が最も重要", 17) == ["Sam holds: 整合性", "が最も重要"]
