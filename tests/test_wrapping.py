"""Wrapping text by terminal cells."""

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from roundtable_tui.wrapping import wrap_text


@given(st.text("ab 　漢字é\n", max_size=120), st.integers(2, 40))
def test_wrapping_fits_and_loses_only_spaces(text, width):
    rows = wrap_text(text, width)
    assert all(cell_len(row) <= width for row in rows)
    assert "".join("".join(rows).split()) == "".join(text.split())


def test_wide_script_fills_the_row():
    assert wrap_text("Sam holds: 整合性が最も重要", 17) == ["Sam holds: 整合性", "が最も重要"]
