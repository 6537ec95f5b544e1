"""Draws algorithms: the verdict that each would give on a topic, and its rules, tree and source."""

from collections.abc import Sequence
from itertools import zip_longest

from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.verdict import NextStep, Verdict
from roundtable_tui.reports.text.comparison import Comparison
from roundtable_tui.reports.text.diagram import describe_algorithm, render_decision_tree
from roundtable_tui.reports.text.review_card import count_by_status
from roundtable_tui.reports.text.wording import plain_words
from roundtable_tui.session.option_ids import name_option
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import as_sentence, one_line
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    BOX_FRAME_WIDTH,
    SPACE,
    Line,
    Span,
    fit_line,
    join_spans,
    justify_line,
    line_width,
    render_box,
    render_paragraph,
    stack_blocks,
    truncate_line,
)
from roundtable_tui.tui.drawing.marks import (
    outcome_mark,
    render_heading,
    vote_chip,
    vote_letter,
)

_OUTCOME_COLUMN_WIDTH = 13
_OUTCOME_LABELS = {"escalated": "asks you", "open": "not yet"}
_NEXT_STEP_LABELS: dict[NextStep, str] = {
    "revote": "needs a new vote",
    "moderate": "needs a new vote",
    "mitigate": "needs an answer",
    "review": "needs a sign-off",
}
_MIN_TITLE_WIDTH = 11
_MIN_TREE_WIDTH = 40
_TREE_OUTCOME_INKS = {
    "DECIDED": "success",
    "HALTED": "error",
    "ESCALATED": "warning",
    "DEFERRED": "primary",
}


def render_comparison_row(comparison: Comparison, topic: Topic, width: int) -> Line:
    """Draw another algorithm's outcome and option, and whether they differ from the record."""
    if comparison.missing:
        needs = f"+ needs ballots from {', '.join(comparison.missing)}"
        return justify_line(((needs, "muted"),), BLANK, width)
    verdict = comparison.verdict
    outcome = comparison.new.outcome if comparison.rejudged else verdict.outcome
    mark, ink = outcome_mark(outcome)
    label = _OUTCOME_LABELS.get(outcome, outcome)
    left = fit_line(((mark + label, ink),), _OUTCOME_COLUMN_WIDTH)
    right = BLANK
    if comparison.changed and topic.verdict:
        right = ((_name_difference(comparison, topic.verdict, outcome), "warning"),)
    has_room = width - line_width(left) - line_width(right) >= _MIN_TITLE_WIDTH
    if comparison.rejudged:
        findings = comparison.rejudged.topics[-1].findings
        if has_room:
            left += ((count_by_status(findings) or "no findings", ""),)
    elif topic.parts:
        left += join_spans(map(_render_part_result, topic.parts, comparison.part_verdicts))
    elif verdict.next:
        left += ((_NEXT_STEP_LABELS[verdict.next], ""),)
    elif verdict.option:
        title = one_line(topic.options[verdict.option].title)
        left += (vote_chip(verdict.option), (f" {title}" if has_room else "", ""))
    elif has_room:
        left += (("no winner", "muted"),)
    return justify_line(left, right, width)


def _name_difference(comparison: Comparison, recorded: Verdict, outcome: str) -> str:
    """Say that the result differs from the record, and where, if the outcome is the same."""
    old_outcome = comparison.old.outcome if comparison.rejudged else recorded.outcome
    if old_outcome != outcome:
        return "differs"
    if comparison.rejudged:
        return "differs in findings"
    if comparison.part_verdicts:
        return "differs in a part"
    return f"instead of {recorded.option or 'none'}"


def _render_part_result(part: Topic, verdict: Verdict) -> Span:
    """Draw the option that a part would get, or else the mark of its outcome."""
    if verdict.outcome == "decided" and verdict.option:
        return vote_letter(verdict.option, part.part)
    mark, ink = outcome_mark(verdict.outcome)
    return (name_option(part.part, mark.strip()), ink)


def render_comparison(comparison: Comparison, width: int) -> list[Line]:
    """Draw the difference in a sentence, both results side by side, and the rules that fire."""
    mark, ink = ("≠ ", "warning") if comparison.changed else ("= ", "success")
    summary = render_paragraph(comparison.upshot, width, f"{ink} bold", ((mark, ink),))
    if comparison.missing:
        return summary
    trace = [plain_words(line) for line in comparison.verdict.trace]
    rules = _render_section("How it would be judged", trace, width)
    return [*summary, *_render_both_results(comparison, width), BLANK, *rules]


def _render_both_results(comparison: Comparison, width: int) -> list[Line]:
    box_width = (width - 1) // 2
    cell_width = box_width - BOX_FRAME_WIDTH
    (_, old_title, new_title), *rows = comparison.rows()
    old_body, new_body = [], []
    for label, old_text, new_text in rows:
        old_cell = _render_cell(label, old_text, comparison.old.outcome, cell_width)
        new_cell = _render_cell(label, new_text, comparison.new.outcome, cell_width)
        # Pad the shorter cell, so that the next label is level on both sides.
        for old_line, new_line in zip_longest(old_cell, new_cell, fillvalue=BLANK):
            old_body.append(old_line)
            new_body.append(new_line)
    _, new_ink = outcome_mark(comparison.new.outcome)
    old_box = render_box(((old_title, "bold"),), BLANK, old_body, box_width, "border")
    new_box = render_box(((new_title, "bold"),), BLANK, new_body, box_width, new_ink)
    return [(*left, SPACE, *right) for left, right in zip(old_box, new_box, strict=True)]


def _render_cell(label: str, text: str, outcome: str, width: int) -> list[Line]:
    if label == "Result":
        mark, ink = outcome_mark(outcome)
        return render_paragraph(one_line(text), width, f"{ink} bold", ((mark, ink),))
    if label == "Why":
        return render_paragraph(as_sentence(text), width)
    if label == "Basis":
        return []
    return [BLANK, ((label, "primary bold"),), *render_paragraph(text, width)]


def render_rules(algorithm: Algorithm, width: int) -> list[Line]:
    sections = describe_algorithm(algorithm)
    return stack_blocks(_render_section(title, sentences, width) for title, sentences in sections)


def _render_section(title: str, sentences: Sequence[str], width: int) -> list[Line]:
    lines = [render_heading(title, "", width)]
    for sentence in sentences:
        lines += render_paragraph(as_sentence(sentence), width, "", (("• ", "muted"),))
    return lines


def render_tree(algorithm: Algorithm, width: int) -> list[Line]:
    """Colour the plain-text decision tree."""
    lines = []
    for row in render_decision_tree(algorithm, max(width, _MIN_TREE_WIDTH)).split("\n"):
        if row.startswith(("╭", "╰")):
            lines.append(_colour_box_row(row, "primary"))
        elif row.startswith("│"):
            lines.append(_colour_box_row(row, ""))
        else:
            lines.append(_colour_branch_row(row))
    return lines


def _colour_box_row(row: str, inner_ink: str) -> Line:
    return ((row[0], "primary"), (row[1:-1], inner_ink), (row[-1], "primary"))


def _colour_branch_row(row: str) -> Line:
    text = row.lstrip(" │├└─▼")
    stem = (row.removesuffix(text), "primary")
    outcome_ink = next((ink for word, ink in _TREE_OUTCOME_INKS.items() if word in text), "")
    condition, arrow, result = text.partition("─▶ ")
    if not arrow:
        return (stem, (text, outcome_ink))
    return (stem, (condition, "bold"), (arrow, "muted"), (result, outcome_ink))


def render_source(algorithm: Algorithm, width: int) -> list[Line]:
    """Draw the YAML with its comments muted. A wrapped row keeps its line's indentation."""
    lines: list[Line] = []
    for row in algorithm.text.rstrip().split("\n"):
        text = row.lstrip()
        indent = truncate_line(((row.removesuffix(text), ""),), width // 2)
        ink = "muted" if text.startswith("#") else ""
        lines += render_paragraph(text, width, ink, indent)
    return lines
