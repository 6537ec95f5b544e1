"""What a search looks through, and how a person's words become a query."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from roundtable_tui.session.events import AttemptLost, Event, TopicOpened
from roundtable_tui.session.state import Session
from roundtable_tui.store.listing import headline
from roundtable_tui.text import clean, one_line

# A passage's rowid is its session's number, then its event's sequence number in this many bits.
# So the index itself is in order of session, and a search can stop once it has enough.
SEQUENCE_BITS = 32

# Thai, kana, Chinese characters and Hangul, in which spaces do not mark off words.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_BREAK = "\u200b"
_BEGINNING = re.compile(r"[^\W_]{2}[\W_]*$")
_MOST_WORDS = 32
_SNIPPET = 160


def passages(session: Session, events: Sequence[Event]) -> Iterator[tuple[int, str, str]]:
    """For each of the latest events that says something: its number, text and topic's question."""
    topic = len(session.topics) - sum(isinstance(event, TopicOpened) for event in events)
    for sequence, event in enumerate(events, len(session.log) - len(events)):
        topic += isinstance(event, TopicOpened)
        if not isinstance(event, AttemptLost) and (text := "\n".join(filter(None, _said(event)))):
            question = headline(session.topics[topic - 1].question) if topic else ""
            yield sequence, _broken_up(text), _broken_up(question)


def _said(value: object) -> Iterator[str]:
    # By field and not by kind, so that any event that carries words can be found.
    for name in ("question", "title", "description", "text", "summary", "reason"):
        if isinstance(text := getattr(value, name, None), str):
            yield text
    parts = (getattr(value, "proposal", None), getattr(value, "ruling", None))
    for part in filter(None, (*parts, *getattr(value, "options", ()))):
        yield from _said(part)


def _broken_up(text: str) -> str:
    """Each unspaced character as a word, so that any run of them is found as a phrase."""
    if text.isascii():
        # A class this large is slow to compile, so it waits until it is needed.
        return text
    return re.sub(f"[{UNSPACED}]", rf"{_BREAK}\g<0>{_BREAK}", unicodedata.normalize("NFC", text))


def _words(words: str) -> list[str]:
    spoken = clean(words[:2000]).split()
    return [word for word in spoken if any(map(str.isalnum, word))][:_MOST_WORDS]


def query(words: str) -> str:
    """An FTS5 query for text that has every word, or one that begins so. Empty if it has none."""
    quoted = (_broken_up(word).replace('"', " ") for word in _words(words))
    # A single letter is a word, as in "plan B", and not the beginning of thousands.
    return " ".join(f'"{word}"' + ("*" if _BEGINNING.search(word) else "") for word in quoted)


def snippet(passage: str, words: str) -> str:
    """One line of the passage, from just before the first of the words."""
    line = one_line(passage.replace(_BREAK, ""))
    stems = (re.escape(stem) for word in _words(words) for stem in re.findall(r"\w+", word))
    found = re.search("|".join(stems), line, re.IGNORECASE)
    start = found.start() - _SNIPPET // 4 if found else 0
    if start <= 0:
        return one_line(line, _SNIPPET)
    start = line.find(" ", start, start + _SNIPPET // 4) + 1 or start
    return one_line("…" + line[start:], _SNIPPET)
