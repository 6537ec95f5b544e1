"""Work out which option a vote or a concern names."""

import re
from collections.abc import Mapping

from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.replies.values import DECORATION, normalize_value

_ABSTENTIONS = (ABSTAIN, "abstained", "abstention", "i abstain")
_OPTION_PREFIX = re.compile(r"^(?:option|proposal|approach)\b[ :#]*")
# Such as "b (mongodb)" or "b, because it fits".
_ID_WITH_COMMENT = re.compile(
    r"(?P<id>[a-z]{1,2})[*_`\])]*\s?(?:[(:.,)]|[-–—] |[–—])(?P<comment>.*)", re.DOTALL
)
_HEDGE = re.compile(r"\b(?:or|not|no|never|unless|if|maybe|either|reject|avoid|against)\b|n't|\?")


def find_option_id(value: object, options: Mapping[str, str]) -> str | None:
    """Return the id of the one option that the value names by id or exact title, or ABSTAIN.

    `options` maps each id to its title. An ambiguous value gives None.
    """
    if not isinstance(value, str):
        return None
    text = normalize_value(value)
    if text in _ABSTENTIONS:
        return ABSTAIN
    unprefixed = _OPTION_PREFIX.sub("", text).strip(DECORATION)
    if unprefixed.upper() in options:
        return unprefixed.upper()
    titles = {id: normalize_value(title) for id, title in options.items()}
    for id, title in titles.items():
        # "MongoDB (B)", whose closing bracket was stripped as decoration, or "B MongoDB".
        if text == f"{title} ({id.lower()}" or unprefixed == f"{id.lower()} {title}":
            return id
    ids_with_title = [id for id, title in titles.items() if text and title == text]
    if ids_with_title:
        return ids_with_title[0] if len(ids_with_title) == 1 else None
    return _find_commented_id(unprefixed, titles)


def _find_commented_id(text: str, titles: Mapping[str, str]) -> str | None:
    """Accept an id with a comment, if the comment only repeats the title or gives a reason."""
    match = _ID_WITH_COMMENT.fullmatch(text)
    if match is None:
        return None
    id = match["id"].upper()
    if id not in titles:
        return None
    comment = match["comment"].strip(DECORATION).replace(titles[id], "")
    other_titles = {other: title for other, title in titles.items() if other != id}
    if _HEDGE.search(comment) or _mentions_any_option(comment, other_titles):
        return None
    words = re.findall(r"\w+", comment)
    repeats_title = any(word in titles[id] for word in words if len(word) > 3)
    gives_reason = comment.startswith(("because", "since"))
    # Any other comment, such as "(worst of the lot)", could reverse the vote's meaning.
    return id if not words or repeats_title or gives_reason else None


def _mentions_any_option(comment: str, titles: Mapping[str, str]) -> bool:
    words = set(re.findall(r"\w+", comment))
    if len(words) > 2:
        # On its own, "a" is an option's id. In a sentence it is the article.
        words.discard("a")
    mentions_id = any(id.lower() in words for id in titles)
    mentions_title = any(f" {title} " in f" {comment} " for title in titles.values() if title)
    return mentions_id or mentions_title
