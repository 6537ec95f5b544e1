"""What one value in a block says: its text, or the option that it names."""

import re
from collections.abc import Mapping

from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.text import clean, one_line

_DECORATION = " \t\n*_`'\"[]().!"
_ID_WITH_GLOSS = re.compile(r"([a-z]{1,2})[*_`\])]*\s?(?:[(:.,)]|[-–—] |[–—])(.*)", re.DOTALL)
_HEDGE = re.compile(r"\b(?:or|not|no|never|unless|if|maybe|either|reject|avoid|against)\b|n't|\?")


def text_of(value: object) -> str:
    """Any JSON value as harmless text. JSON escapes can spell what the stream was cleaned of."""
    items = value if isinstance(value, list) else [] if value is None else [value]
    text = "; ".join(clean(str(item)).strip() for item in items)
    # The dots of our example, copied back, say nothing.
    return text if text.strip(".… ") else ""


def plain(text: str) -> str:
    return one_line(text).casefold().strip(_DECORATION)


def option_named(value: object, options: Mapping[str, str]) -> str | None:
    """The one option that the value names by its id or its exact title."""
    if not isinstance(value, str):
        return None
    said = plain(value)
    if said in (ABSTAIN, "abstained", "abstention", "i abstain"):
        return ABSTAIN
    bare = re.sub(r"^(?:option|proposal|approach)\b[ :#]*", "", said).strip(_DECORATION)
    if bare.upper() in options:
        return bare.upper()
    titles = {id: plain(title) for id, title in options.items()}
    for id, title in titles.items():
        if said == f"{title} ({id.lower()}" or bare == f"{id.lower()} {title}":
            return id
    if titled := [id for id, title in titles.items() if said and title == said]:
        return titled[0] if len(titled) == 1 else None
    return _glossed_id(bare, titles)


def _glossed_id(said: str, titles: Mapping[str, str]) -> str | None:
    """`B (MongoDB)`, where the gloss only repeats the title or gives a reason."""
    match = _ID_WITH_GLOSS.fullmatch(said)
    if not match or (id := match[1].upper()) not in titles:
        return None
    gloss = match[2].strip(_DECORATION).replace(titles[id], "")
    words = set(re.findall(r"\w+", gloss))
    # A lone "a" is an option's id; among other words it is the article.
    others = words - {"a"} if len(words) > 2 else words
    names_another = any(
        other != id and (other.lower() in others or (title and f" {title} " in f" {gloss} "))
        for other, title in titles.items()
    )
    # Any other gloss, such as "(reject)", could turn the vote round.
    is_about_it = not words or any(word in titles[id] for word in words if len(word) > 3)
    is_sure = (is_about_it or gloss.startswith(("because", "since"))) and not _HEDGE.search(gloss)
    return id if is_sure and not names_another else None
