"""Algorithms as rows: what each would make of a topic, and how it works."""

from itertools import zip_longest

from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.reports.text.comparison import Comparison
from roundtable_tui.reports.text.diagram import describe_algorithm, render_decision_tree
from roundtable_tui.session.state import Topic
from roundtable_tui.text import one_line
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    fit_line,
    justify_line,
    render_box,
    render_paragraph,
    truncate_line,
)
from roundtable_tui.tui.drawing.marks import as_sentence, outcome_mark, render_heading, vote_chip

_ENDINGS = {"DECIDED": "success", "HALTED": "error", "ESCALATED": "warning", "DEFERRED": "primary"}


def render_comparison_row(comparison: Comparison, topic: Topic, width: int) -> Line:
    """The outcome, the option, and whether that differs from the record."""
    verdict = comparison.verdict
    mark, ink = outcome_mark(verdict.outcome)
    result = fit_line(((mark + verdict.outcome, ink),), 12)
    option: Line = (("no winner", "muted"),)
    if comparison.missing:
        result, option = (
            BLANK,
            ((f"+ needs ballots from {', '.join(comparison.missing)}", "muted"),),
        )
    elif verdict.option:
        option = (
            vote_chip(verdict.option),
            (f" {one_line(topic.options[verdict.option].title)}", ""),
        )
    differs = comparison.changed and topic.verdict and not comparison.missing
    return justify_line(
        (*result, *option), (("≠ differs", "warning"),) if differs else BLANK, width
    )


def render_comparison(comparison: Comparison, width: int) -> list[Line]:
    """The upshot, then the recorded result beside the other algorithm's."""
    mark, ink = ("≠ ", "warning") if comparison.changed else ("= ", "success")
    lines = render_paragraph(comparison.upshot, width, f"{ink} bold", ((mark, ink),))
    if comparison.missing:
        return lines
    half = (width - 1) // 2
    (_, *titles), *rows = comparison.rows()
    inks = [outcome_mark(side.outcome) for side in (comparison.old, comparison.new)]
    bodies: tuple[list[Line], list[Line]] = ([], [])
    for label, *cells in rows:
        parts = [_cell(label, cell, half - 4, *own) for cell, own in zip(cells, inks, strict=True)]
        for pair in zip_longest(*parts, fillvalue=BLANK):
            for body, line in zip(bodies, pair, strict=True):
                body.append(line)
    old, new = (
        render_box(((title, "bold"),), BLANK, body, half, ink)
        for title, body, ink in zip(titles, bodies, ("border", inks[1][1]), strict=True)
    )
    lines += [(*left, (" ", ""), *right) for left, right in zip(old, new, strict=True)]
    return [*lines, BLANK, *_section("Rules that would fire", [*comparison.verdict.trace], width)]


def render_rules(algorithm: Algorithm, width: int) -> list[Line]:
    sections = ([*_section(*each, width), BLANK] for each in describe_algorithm(algorithm))
    return [line for section in sections for line in section][:-1]


def render_tree(algorithm: Algorithm, width: int) -> list[Line]:
    return [_inked(row) for row in render_decision_tree(algorithm, max(width, 40)).split("\n")]


def render_source(algorithm: Algorithm, width: int) -> list[Line]:
    lines: list[Line] = []
    for row in algorithm.text.rstrip().split("\n"):
        text = row.lstrip()
        indent = truncate_line(((row.removesuffix(text), ""),), width // 2)
        lines += render_paragraph(text, width, "muted" if text.startswith("#") else "", indent)
    return lines


def _cell(label: str, text: str, width: int, mark: str, ink: str) -> list[Line]:
    if label == "Result":
        return render_paragraph(one_line(text), width, f"{ink} bold", ((mark, ink),))
    if label in ("Why", "Basis"):
        return render_paragraph(as_sentence(text), width) if label == "Why" else []
    return [BLANK, ((label, "primary bold"),), *render_paragraph(text, width)]


def _section(title: str, sentences: list[str], width: int) -> list[Line]:
    items = (
        render_paragraph(as_sentence(text), width, "", (("• ", "muted"),)) for text in sentences
    )
    return [render_heading(title, "", width), *(line for item in items for line in item)]


def _inked(row: str) -> Line:
    if row.startswith(("╭", "╰", "│")):
        inner = "" if row.startswith("│") else "primary"
        return ((row[0], "primary"), (row[1:-1], inner), (row[-1], "primary"))
    text = row.lstrip(" │├└─▼")
    case, arrow, result = text.partition("─▶ ")
    ink = next((ink for word, ink in _ENDINGS.items() if word in text), "")
    stem = (row.removesuffix(text), "primary")
    return (stem, (case, "bold" if arrow else ink), (arrow, "muted"), (result, ink))
