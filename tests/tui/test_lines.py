from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from roundtable_tui.tui.view.lines import box, fit, spread, width_of, wrap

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
