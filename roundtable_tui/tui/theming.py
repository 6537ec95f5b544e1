"""Turns a theme file into Textual's theme, and the names of inks into styles."""

from rich.style import Style
from textual.theme import Theme

from roundtable_tui.config.themes import load_theme

# Textual's variables, by the colour that they take.
_USES = {
    "primary": "border footer-key-foreground scrollbar-active input-cursor-background "
    "markdown-h1-color markdown-h2-color markdown-h3-color",
    "border": "border-blurred scrollbar",
    "muted": "text-muted footer-description-foreground scrollbar-hover",
    "text": "block-cursor-foreground block-cursor-blurred-foreground",
    "selection": "block-cursor-background block-cursor-blurred-background",
}


def load_textual_theme(name: str) -> Theme:
    file = load_theme(name)
    colors = file.colors
    inks = {f"ink-{role}": color for role, color in colors.model_dump().items()}
    roles = {use: inks[f"ink-{role}"] for role, uses in _USES.items() for use in uses.split()}
    return Theme(
        name=name,
        dark=file.dark,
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
        variables={**inks, **roles, "ink-options": " ".join(file.options)},
    )


def ink_style(theme: Theme, ink: str) -> Style:
    """An ink is words: a colour of the theme, `on-COLOUR`, `option-N`, or such as `bold`."""
    words = []
    for word in ink.split():
        if word.startswith("option-"):
            colors = theme.variables["ink-options"].split()
            words.append(colors[int(word.removeprefix("option-")) % len(colors)])
        elif word.startswith("on-"):
            words += ["on", theme.variables[f"ink-{word.removeprefix('on-')}"]]
        else:
            words.append(theme.variables.get(f"ink-{word}", word))
    return Style.parse(" ".join(words))
