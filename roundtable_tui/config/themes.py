"""Find and load themes: the built-in ones, and the user's own.

The app loads this module as it starts, so keep its imports light.
"""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from roundtable_tui.config.paths import bundled_folder, config_folder
from roundtable_tui.config.yaml.document import read_bundled_document, read_document
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.frozen import Frozen
from roundtable_tui.text import clean


def _validate_color(color: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", color):
        raise ValueError('write a colour as "#rrggbb", with the quotes')
    return color


Color = Annotated[str, AfterValidator(_validate_color)]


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
    # The colours of options A, B, C and so on. They repeat if there are more options.
    options: tuple[Color, ...] = Field(min_length=1)


def theme_files() -> dict[str, Path]:
    """Return each theme's file by name. A user's theme replaces a built-in one of its name."""
    folders = (bundled_folder("themes"), config_folder() / "themes")
    paths = (path for folder in folders for path in sorted(folder.glob("*.y*ml")))
    return {clean(path.stem): path for path in paths}


def load_theme(name: str) -> ThemeFile:
    files = theme_files()
    if name not in files:
        raise InputError(f"There is no theme '{clean(name)}'. {suggest_name(name, files)}")
    path = files[name]
    is_built_in = path.parent == bundled_folder("themes")
    document = read_bundled_document(path) if is_built_in else read_document(path)
    return document.validate(ThemeFile)
