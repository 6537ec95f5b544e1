import pytest
from textual.color import Color

from roundtable_tui.config.paths import bundled_folder
from roundtable_tui.config.themes import load_theme, theme_files
from roundtable_tui.errors import InputError


def linearize(channel):
    if channel <= 0.04045:
        return channel / 12.92
    return ((channel + 0.055) / 1.055) ** 2.4


def luminance(color):
    """Return a colour's relative luminance, as WCAG defines it."""
    red, green, blue = map(linearize, Color.parse(color).normalized)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("name", sorted(p.stem for p in bundled_folder("themes").glob("*.yaml")))
def test_every_ink_of_a_built_in_theme_meets_wcag_aa(name):
    theme = load_theme(name)
    inks = theme.colors.model_dump(exclude={"background", "surface", "selection", "border"})
    for ink in (*inks.values(), *theme.options):
        for background in (theme.colors.background, theme.colors.surface):
            darker, lighter = sorted((luminance(ink), luminance(background)))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, ink


def test_the_users_own_theme_is_found_and_a_bad_colour_gets_its_line(home):
    text = theme_files()["roundtable-dark"].read_text()
    (home / "themes").mkdir()
    (home / "themes" / "mine.yaml").write_text(text.replace("#12141c", "#000001"))
    assert load_theme("mine").colors.background == "#000001"
    (home / "themes" / "mine.yaml").write_text(text.replace("#12141c", "navy"))
    with pytest.raises(InputError, match=r"mine\.yaml:4: .*#rrggbb"):
        load_theme("mine")
