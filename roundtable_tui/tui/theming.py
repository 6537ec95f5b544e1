"""Convert a theme file to a Textual theme, and the drawing code's inks to Rich styles."""

from typing import Any

from rich.style import Style
from textual.app import App
from textual.theme import Theme

# Textual's CSS variables, by the theme colour that they are set to.
_VARIABLES_BY_COLOR = {
    "primary": (
        "border",
        "footer-key-foreground",
        "scrollbar-active",
        "input-cursor-background",
        "markdown-h1-color",
        "markdown-h2-color",
        "markdown-h3-color",
    ),
    "border": ("border-blurred", "scrollbar"),
    "muted": ("text-muted", "footer-description-foreground", "scrollbar-hover"),
    "text": ("block-cursor-foreground", "block-cursor-blurred-foreground"),
    "selection": ("block-cursor-background", "block-cursor-blurred-background"),
}


def apply_theme(app: App[Any], name: str) -> None:
    """Load a theme file and switch the app to it."""
    app.register_theme(load_textual_theme(name))
    app.theme = name


def load_textual_theme(name: str) -> Theme:
    # Imported late, as the first frame is drawn without pydantic.
    from roundtable_tui.config.themes import load_theme

    theme_file = load_theme(name)
    colors = theme_file.colors
    variables = {"ink-options": " ".join(theme_file.options)}
    for role, color in colors.model_dump().items():
        variables[f"ink-{role}"] = color
        variables |= dict.fromkeys(_VARIABLES_BY_COLOR.get(role, ()), color)
    return Theme(
        name=name,
        dark=theme_file.dark,
        primary=colors.primary,
        secondary=colors.primary,
        accent=colors.primary,
        success=colors.success,
        warning=colors.warning,
        error=colors.error,
        foreground=colors.text,
        background=colors.background,
        surface=colors.surface,
        panel=colors.selection,
        variables=variables,
    )


def ink_style(theme: Theme, ink: str) -> Style:
    """Resolve an ink, such as "primary bold", against a theme.

    Each word is a theme colour, `on-COLOUR` for the background, `option-N` for the colour of the
    Nth option, or one of Rich's own style words.
    """
    return Style.parse(" ".join(_resolve_ink_word(theme, word) for word in ink.split()))


def _resolve_ink_word(theme: Theme, word: str) -> str:
    if word.startswith("option-"):
        option_colors = theme.variables["ink-options"].split()
        return option_colors[int(word.removeprefix("option-")) % len(option_colors)]
    if word.startswith("on-"):
        background = theme.variables[f"ink-{word.removeprefix('on-')}"]
        return f"on {background}"
    return theme.variables.get(f"ink-{word}", word)
