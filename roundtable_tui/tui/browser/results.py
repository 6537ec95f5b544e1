"""Which sessions the browser lists, and the row for each."""

import re
import time

from textual.content import Content

from roundtable_tui.store.listing import SearchHit
from roundtable_tui.store.sessions import Store
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.dialogs.dialog import plain_content
from roundtable_tui.tui.drawing.marks import outcome_mark

MOST = 100
_AGES = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600))
_SNIPPET_LEAD = 20


async def find(store: Store, words: str, project: str | None) -> list[SearchHit]:
    """The newest sessions that have these words: of one project, or of all."""
    if not words:
        return [SearchHit(listing, "") for listing in await store.listing(project, MOST)]
    limit = MOST
    while True:
        hits = await store.search(words, limit)
        own = [hit for hit in hits if project in (None, hit.listing.project)]
        if len(own) >= MOST or len(hits) < limit:
            return sorted(own[:MOST], key=lambda hit: -hit.listing.updated)
        limit *= 10


def age(then: float) -> str:
    seconds = time.time() - then
    for unit, length in (*_AGES, ("minute", 60)):
        if seconds >= length:
            return f"{pluralize(int(seconds // length), unit)} ago"
    return "just now"


def row(hit: SearchHit, words: str, *, is_open: bool) -> Content:
    listing = hit.listing
    mark, ink = outcome_mark(listing.outcome)
    facts = [listing.session, "open now" if is_open else age(listing.updated)]
    facts += [listing.workflow] * (listing.workflow != "debate") + ["scripted"] * listing.scripted
    lines = [
        plain_content(mark, f"${ink}")
        + plain_content(one_line(listing.question) or "No question", "bold"),
        plain_content(f"  {' · '.join(facts)} · ", "$text-muted")
        + plain_content(one_line(listing.answer or listing.outcome), f"${ink}"),
    ]
    if hit.snippet:
        lines.append(plain_content("  ") + _snippet(hit.snippet, words))
    return Content("\n").join(lines)


def _snippet(text: str, words: str) -> Content:
    stems = re.compile("|".join(re.findall(r"\w+", words)), re.IGNORECASE)
    # A row is narrow, and must not be cut before the match.
    if (found := stems.search(text)) and (start := found.start() - _SNIPPET_LEAD) > 0:
        text = "…" + text[text.find(" ", start, found.start()) + 1 or start :]
    return plain_content(text, "italic").highlight_regex(stems, style="$warning bold underline")
