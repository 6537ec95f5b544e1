"""Finds the sessions that the browser lists, and draws the row for each."""

import re
import time

from textual.content import Content

from roundtable_tui.session.traits import DEFAULT_WORKFLOW
from roundtable_tui.store.listing import SearchHit
from roundtable_tui.store.sessions import Store
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.dialogs.dialog import plain_content
from roundtable_tui.tui.drawing.marks import outcome_mark

MAX_RESULTS = 100
_DAY = 86400
_SECONDS_PER_UNIT = {
    "year": 365 * _DAY,
    "month": 30 * _DAY,
    "day": _DAY,
    "hour": 3600,
    "minute": 60,
}
_MAX_CHARS_BEFORE_MATCH = 20


async def find_sessions(store: Store, query: str, project: str | None) -> list[SearchHit]:
    """Find the newest sessions that match a query, in one project or, with None, in all."""
    if not query:
        return [SearchHit(listing, "") for listing in await store.listing(project, MAX_RESULTS)]
    # The store searches every project, so ask for more until enough hits are from this one.
    limit = MAX_RESULTS
    while True:
        all_hits = await store.search(query, limit)
        hits = [hit for hit in all_hits if project is None or hit.listing.project == project]
        if len(hits) >= MAX_RESULTS or len(all_hits) < limit:
            return sorted(hits[:MAX_RESULTS], key=lambda hit: -hit.listing.updated)
        limit *= 10


def format_age(timestamp: float) -> str:
    """Format as `3 days ago`."""
    seconds = time.time() - timestamp
    for unit, unit_seconds in _SECONDS_PER_UNIT.items():
        if seconds >= unit_seconds:
            return f"{pluralize(int(seconds // unit_seconds), unit)} ago"
    return "just now"


def render_hit(hit: SearchHit, query: str, *, is_open: bool) -> Content:
    """Draw a session's question, a line of facts with its answer, and any text that matched."""
    listing = hit.listing
    mark, ink = outcome_mark(listing.outcome)
    facts = [listing.session, "open now" if is_open else format_age(listing.updated)]
    if listing.workflow != DEFAULT_WORKFLOW:
        facts.append(listing.workflow)
    if listing.scripted:
        facts.append("scripted")
    question = plain_content(one_line(listing.question) or "No question", "bold")
    answer = plain_content(one_line(listing.answer or listing.outcome), f"${ink}")
    lines = [
        plain_content(mark, f"${ink}") + question,
        plain_content(f"  {' · '.join(facts)} · ", "$text-muted") + answer,
    ]
    if hit.snippet:
        lines.append(plain_content("  ") + _render_snippet(hit.snippet, query))
    return Content("\n").join(lines)


def _render_snippet(text: str, query: str) -> Content:
    any_word = re.compile("|".join(re.findall(r"\w+", query)), re.IGNORECASE)
    match = any_word.search(text)
    # A row is narrow, so start near the match, and at the start of a word if there is one.
    if match and match.start() > _MAX_CHARS_BEFORE_MATCH:
        start = match.start() - _MAX_CHARS_BEFORE_MATCH
        space = text.find(" ", start, match.start())
        if space >= 0:
            start = space + 1
        text = "…" + text[start:]
    return plain_content(text, "italic").highlight_regex(any_word, style="$warning bold underline")
