import pytest
from textual.color import Color

from roundtable_tui.config.paths import bundled_folder
from roundtable_tui.config.themes import load_theme, theme_files
from roundtable_tui.errors import InputError


def luminance(color):
    parts = Color.parse(color).normalized
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
    return sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))


@pytest.mark.parametrize("name", sorted(p.stem for p in bundled_folder("themes").glob("*.yaml")))
def test_every_ink_of_a_built_in_theme_meets_wcag_aa(name):
    theme = load_theme(name)
    inks = theme.colors.model_dump(exclude={"background", "surface", "selection", "border"})
    for ink in (*inks.values(), *theme.options):
        for ground in (theme.colors.background, theme.colors.surface):
            darker, lighter = sorted((luminance(ink), luminance(ground)))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, ink


def test_a_theme_of_ones_own_is_found_and_a_bad_colour_gets_its_line(home):
    text = theme_files()["roundtable-dark"].read_text()
    (home / "themes").mkdir()
    (home / "themes" / "mine.yaml").write_text(text.replace("#12141c", "#000001"))
    assert load_theme("mine").colors.background == "#000001"
    (home / "themes" / "mine.yaml").write_text(text.replace("#12141c", "navy"))
    with pytest.raises(InputError, match=r"mine\.yaml:4: .*#rrggbb"):
        load_theme("mine")
