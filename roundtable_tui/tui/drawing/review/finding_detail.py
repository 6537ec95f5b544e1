"""Draws one finding in full: its code, why it matters, the fix, and what each seat made of it."""

from roundtable_tui.consensus.facts import ABSTAIN, Evidence, Quotation
from roundtable_tui.consensus.findings import CONFIRM, REFUTE
from roundtable_tui.reports.result.review import find_broken_decision
from roundtable_tui.reports.review.trace import word_trace
from roundtable_tui.session.records.findings import Wording
from roundtable_tui.session.records.material import HunkLine
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import one_line
from roundtable_tui.tui.drawing.lines import (
    SPACE,
    Line,
    add_ink,
    fit_line,
    render_code_line,
    render_paragraph,
    stack_blocks,
    wrap_spans,
)
from roundtable_tui.tui.drawing.marks import render_heading
from roundtable_tui.tui.drawing.quotations import render_context, render_place, render_quotations
from roundtable_tui.tui.drawing.review.findings import VOTE_MARKS, render_facts
from roundtable_tui.tui.findings import ListedFinding
from roundtable_tui.workflows.prompts.findings import index_files
from roundtable_tui.workspace.review.places import lines_near

_CONTEXT_LINES = 2
_MAX_ROWS_AROUND = 6
_SIDES = {REFUTE: "Against", CONFIRM: "For", ABSTAIN: "Unsure"}
_FIXED_SIDES = {REFUTE: "Found it fixed", CONFIRM: "Still see it", ABSTAIN: "Unsure"}
# A seat finds it fixed by refuting it. A cross would read as a failure, and a tick as confirming.
_FIXED_MARKS = VOTE_MARKS | {REFUTE: ("•", "success"), CONFIRM: ("•", "warning")}
_SIGN_INKS = {"+": "success", "-": "error", " ": "muted"}
_BULLET: Line = (("• ", "muted"),)
_INDENT: Line = (("  ", ""),)


def render_finding(topic: Topic, listed: ListedFinding, width: int) -> list[Line]:
    finding, state = listed.finding, listed.state
    head = render_paragraph(one_line(finding.title), width, "bold")
    head += wrap_spans(render_facts(listed), width)
    if state.user_reason:
        head += render_paragraph(state.user_reason, width, "", (("Your reason: ", "primary"),))
    others = tuple(each for each in finding.lead.evidence if each != finding.place)
    why = _render_text(finding.lead.text, width) + _render_evidence(others, width)
    sides = _FIXED_SIDES if listed.label == "fixed" else _SIDES
    source = "Earlier review: " if listed.label == "fixed" else ""
    sections = {
        f"{source}Why": why,
        f"{source}Breaks": _render_broken_rule(topic, finding.violates, width),
        f"{source}Fix": _render_text(finding.fix, width),
        **{title: _render_side(listed, vote, width) for vote, title in sides.items()},
        "Raised as": _render_wordings(listed, width),
        "How it was judged": _render_trace(listed, width),
    }
    blocks = [head, _render_code(topic, listed, width)]
    blocks += [
        [render_heading(title, "", width), *rows] for title, rows in sections.items() if rows
    ]
    return stack_blocks(blocks)


def _render_text(text: str, width: int) -> list[Line]:
    return render_paragraph(text.strip(), width) if text.strip() else []


def _render_evidence(evidence: Evidence, width: int) -> list[Line]:
    return render_quotations(evidence, width, _INDENT, in_full=True)


def _render_code(topic: Topic, listed: ListedFinding, width: int) -> list[Line]:
    place = listed.finding.place
    if place is None:
        return render_paragraph("It quotes nothing, so it has no place.", width, "warning")
    if not (place.found or listed.finding.wordings):
        gone = f"{one_line(place.path)} no longer has what the earlier review quoted:"
        return render_paragraph(gone, width, "muted") + render_paragraph(
            place.quote, width, "italic"
        )
    rows = _render_change(topic, place, width) or render_context(place, width)[0]
    return [render_place(place, width), *rows]


def _render_change(topic: Topic, place: Quotation, width: int) -> list[Line]:
    """Draw the lines with their signs, or nothing if the quotation is from outside the change."""
    assert topic.review
    file = index_files(topic.review.brief.material.files).get(place.path)
    if file is None or file.status == "whole" or place.line is None:
        return []
    last = place.line + place.quote.strip().count("\n")
    lines = lines_near(file, place.line, _CONTEXT_LINES + last - place.line)
    lines = [line for line in lines if line.number >= place.line - _CONTEXT_LINES]
    in_range = [line for line in lines if place.line <= line.number <= last]
    if place.removed:
        in_range = [line for line in in_range if line.sign == "-"]
    quoted = [line for line in in_range if _overlaps(line.text, place.quote)] or in_range
    if quoted:
        # Any number of removed lines may share one number.
        start, end = lines.index(quoted[0]), lines.index(quoted[-1])
        lines = lines[max(0, start - _MAX_ROWS_AROUND) : end + _MAX_ROWS_AROUND + 1]
    digits = len(str(last + _CONTEXT_LINES))
    return [row for line in lines for row in _render_line(line, digits, width, line in quoted)]


def _overlaps(text: str, quote: str) -> bool:
    """A removed line shares its number with the line that replaced it, so compare the words."""
    text = one_line(text)
    quoted = filter(None, map(one_line, quote.splitlines()))
    return bool(text) and any(each in text or text in each for each in quoted)


def _render_line(line: HunkLine, digits: int, width: int, is_quoted: bool) -> list[Line]:
    number = f"{'' if line.sign == '-' else line.number:>{digits}} "
    margin = (f"▶ {number}", "primary bold") if is_quoted else (f"  {number}", "muted")
    lead = (margin, (f"{line.sign} ", _SIGN_INKS[line.sign]))
    rows = render_code_line(line.text, width, "muted" if line.sign == "-" else "", lead)
    return [add_ink(fit_line(row, width), "on-selection") for row in rows] if is_quoted else rows


def _render_broken_rule(topic: Topic, violates: str | None, width: int) -> list[Line]:
    decision = find_broken_decision(topic, violates)
    if decision is None:
        return _render_text(violates or "", width)
    text = f"Decision {decision['id']}: {decision['question']} → {decision['answer']}"
    lines = render_paragraph(one_line(text), width)
    for condition in decision["conditions"]:
        lines += render_paragraph(f"On condition: {one_line(condition)}", width, "", _BULLET)
    return lines


def _render_side(listed: ListedFinding, vote: str, width: int) -> list[Line]:
    lines: list[Line] = []
    if listed.round is None:
        return lines
    marks = _FIXED_MARKS if listed.label == "fixed" else VOTE_MARKS
    for seat in (each.name for each in listed.round.table.seats):
        ballot = listed.round.ballots.get(seat)
        if ballot is None or ballot.vote != vote:
            continue
        reason = (f": {one_line(ballot.reasoning) or 'It gave no reason.'}", "")
        if seat in listed.finding.raised_by:
            reason = (" raised it", "muted")
        first, *rest = wrap_spans(((one_line(seat), "bold"), reason), width - 2)
        lines += [(marks[vote], SPACE, *first), *(_INDENT + row for row in rest)]
        lines += _render_evidence(ballot.evidence, width)
    return lines


def _render_wordings(listed: ListedFinding, width: int) -> list[Line]:
    """Draw every wording, if several were merged. The first one's text stands above."""
    first, *others = listed.finding.all_wordings
    if not others:
        return []
    lines = _render_signature(first, width)
    for wording in others:
        lines += _render_signature(wording, width)
        fix = f"Fix: {wording.fix}" if wording.fix not in ("", listed.finding.fix) else ""
        for text in filter(None, (wording.text.strip(), fix)):
            lines += render_paragraph(text, width, "muted", _INDENT)
        evidence = tuple(each for each in wording.evidence if each not in first.evidence)
        lines += _render_evidence(evidence, width)
    return lines


def _render_signature(wording: Wording, width: int) -> list[Line]:
    text = f"{wording.seat or 'An earlier review'} ({wording.severity}): {wording.title}"
    return render_paragraph(one_line(text), width, "", _BULLET)


def _render_trace(listed: ListedFinding, width: int) -> list[Line]:
    if listed.round is None:
        return []
    trace = word_trace(listed.state)
    if listed.state.verdict and listed.state.verdict.absent:
        trace.insert(0, f"No vote from {', '.join(listed.state.verdict.absent)}")
    return [row for text in trace for row in render_paragraph(text, width, "muted", _BULLET)]
