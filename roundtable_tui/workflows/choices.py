"""Work out which option, part or seat the user means, however it is spelt."""

import re
import unicodedata

from roundtable_tui.consensus.facts import GRADES
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.session.records.table import Seat
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Option, Topic
from roundtable_tui.text import clean, one_line

# A word or a number. The signs keep C, C++ and C# apart.
_WORD = re.compile(r"\w+[+#]*")
_LABEL = re.compile(r"^\W*(?:decided:|(?:option|use|choose|pick|go with)\b)", re.IGNORECASE)
_PART = re.compile(r"\s*(?:part\s*)?(\d{1,3})\s*:\s*", re.IGNORECASE)
_PART_AND_OPTION = re.compile(r"\d{1,3}: ?(?i:[a-z]{1,2}|none|unknown)\b")
# After a name, these address the seat even with no comma. "Sam is wrong" only speaks of it.
_QUESTION_START = r"(?:why|what|how|which|when|where|(?:are|can|could|did|do|will|would) you)\b"


def names_part(topic: Topic, text: str) -> bool:
    return bool(topic.parts and _PART.match(text))


def find_part(topic: Topic, text: str) -> tuple[Topic, str]:
    """Split `2:B` into part 2 and `B`. A topic without parts is returned with the whole text."""
    if not topic.parts:
        return topic, text
    match = _PART.match(text)
    if match and 1 <= int(match[1]) <= len(topic.parts):
        return topic.parts[int(match[1]) - 1], text[match.end() :]
    example = next((part.part for part in topic.parts if not part.decision), 1)
    raise InputError(
        f"This question has parts 1 to {len(topic.parts)}. Name one first, as in {example}:A."
    )


def split_choices(text: str) -> list[str]:
    """Split a list such as `1:A, 2:B`. Any other text is one choice."""
    choices = _PART_AND_OPTION.findall(text)
    if _PART_AND_OPTION.sub("", text).strip(" ,;") or not choices:
        return [text]
    return choices


def find_seat(session: Session, name: str) -> Seat:
    """Find a seat or the moderator by its name, or the seat that speaks for a panel."""
    table = session.table
    seats = {"moderator": table.moderator}
    seats |= {panel.casefold(): _find_speaker(session, panel) for panel in table.panels if panel}
    seats |= {seat.name.casefold(): seat for seat in (table.moderator, *table.seats)}
    if seat := seats.get(name.strip().casefold()):
        return seat
    names = [seat.name for seat in (*table.seats, table.moderator)]
    name = one_line(clean(name), 60)
    raise InputError(f"There is no seat called '{name}'. {suggest_name(name, names)}")


def split_address(session: Session, text: str) -> tuple[Seat, str] | None:
    """Split a message that begins with a seat's name, as in `Sam, why?` or `@Sam why?`.

    A panel's name does too, but only in a question: "Data: 40 million rows" is for every seat.
    It takes no `@`, as it may well be a folder's name.
    """
    table = session.table
    names = [seat.name for seat in (*table.seats, table.moderator)]
    patterns = [(name, _handle_pattern(name)) for name in names]
    if text.rstrip().endswith(("?", "？")):
        names += [panel for panel in table.panels if panel]
    patterns += [(name, _greeting_pattern(name)) for name in names]
    for name, pattern in patterns:
        if address := re.match(rf"\s*(?:{pattern})", text, re.IGNORECASE):
            return find_seat(session, name), text[address.end() :].strip()
    return None


def _handle_pattern(name: str) -> str:
    """Match the start of `@Sam hello` or `Sam why`."""
    return rf"@{re.escape(name)}[\s,:，：]|{re.escape(name)}\s+(?={_QUESTION_START})"


def _greeting_pattern(name: str) -> str:
    """Match `Sam,` or `Sam:`. A panel such as data_platform is shown with a space."""
    return re.escape(name).replace("_", "[_ ]") + r"\s*[,:，：]"


def _find_speaker(session: Session, panel: str) -> Seat:
    """Return the panel's seat with the gravest concern, or else its first."""
    seats = {seat.name: seat for seat in session.table.panels[panel]}
    concerns = session.topic.all_concerns.values() if session.topic else ()
    for concern in sorted(concerns, key=lambda each: GRADES.index(each.severity), reverse=True):
        if concern.seat in seats:
            return seats[concern.seat]
    return next(iter(seats.values()))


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
