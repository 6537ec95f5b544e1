"""The catalogue of themes: the built-in ones, and the person's own."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from roundtable_tui.config.paths import bundled_folder, config_folder
from roundtable_tui.config.yaml.document import read_document
from roundtable_tui.consensus.facts import Frozen
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.text import clean


def _checked(color: str) -> str:
    if len(color) != 7 or color[0] != "#" or color[1:].lower().strip("0123456789abcdef"):
        raise ValueError('write a colour as "#rrggbb", with the quotes')
    return color


Color = Annotated[str, AfterValidator(_checked)]


class Colors(Frozen):
    background: Color
    surface: Color
    selection: Color
    border: Color
    muted: Color
    text: Color
    primary: Color
    success: Color
    warning: Color
    error: Color


class ThemeFile(Frozen):
    """themes/NAME.yaml"""

    description: str = ""
    dark: bool = True
    colors: Colors
    # For A, B, C…, starting again when they run out.
    options: tuple[Color, ...] = Field(min_length=1)


def theme_files() -> dict[str, Path]:
    """Each theme's file by name. The person's own replace built-in ones of the same name."""
    folders = (bundled_folder("themes"), config_folder() / "themes")
    paths = (path for folder in folders for path in sorted(folder.glob("*.y*ml")))
    return {clean(path.stem): path for path in paths}


def load_theme(name: str) -> ThemeFile:
    files = theme_files()
    if name not in files:
        raise InputError(f"There is no theme '{clean(name)}'. {suggest_name(name, files)}")
    return read_document(files[name]).validate(ThemeFile)
