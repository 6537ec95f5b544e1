"""Work out which option the user means, however the app or an export has spelt it."""

import re
import unicodedata

from roundtable_tui.errors import InputError
from roundtable_tui.session.state import Option, Topic
from roundtable_tui.text import clean, one_line

# A word or a number. The signs keep C, C++ and C# apart.
_WORD = re.compile(r"\w+[+#]*")
_LABEL = re.compile(r"^\W*(?:decided:|(?:option|use|choose|pick|go with)\b)", re.IGNORECASE)


def find_option(topic: Topic, choice: str) -> Option | None:
    """Find the option that `choice` names, as in `A`, `PostgreSQL` or `A · PostgreSQL`.

    Returns None if it names none, and raises `InputError` if it could mean several.
    """
    options = list(topic.options.values())
    text = one_line(choice).casefold()
    if text.startswith("option ") and (id := text.removeprefix("option ").upper()) in topic.options:
        return topic.options[id]

    # Punctuation is ignored only if need be, as it may be all that tells two titles apart.
    matches = [each for each in options if text in (each.id.casefold(), each.title.casefold())]
    for spelling in (choice, _LABEL.sub("", choice)):
        matches = matches or [each for each in options if _is_spelling_of(spelling, each)]
    if len(matches) > 1:
        meanings = " or ".join(f"{each.id} ({one_line(each.title, 60)})" for each in matches)
        raise InputError(
            f"'{one_line(clean(choice), 60)}' could mean {meanings}. "
            f"Write it as 'option {matches[0].id}'."
        )
    return matches[0] if matches else None


def _is_spelling_of(choice: str, option: Option) -> bool:
    words = _split_words(choice)
    if not words:
        return False
    id = [option.id.casefold()]
    title = _split_words(option.title)
    whole = [*title, *_split_words(option.description)]
    if words in (id, title, whole, id + title, id + whole, title + id):
        return True
    # A narrow screen cuts a title anywhere, and ends it with an ellipsis.
    is_cut = choice.rstrip().endswith(("…", "..."))
    written = " ".join(words)
    return is_cut and any(" ".join(full).startswith(written) for full in (whole, id + whole))


def _split_words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
