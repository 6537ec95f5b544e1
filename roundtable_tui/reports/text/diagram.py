"""An algorithm in plain words, and as a decision tree. Both come from the rules that run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from roundtable_tui.consensus.algorithm import Action, Agreement, Algorithm, ConcernRule, Reaction
from roundtable_tui.consensus.facts import SEVERITIES, Policy
from roundtable_tui.consensus.threshold import describe_threshold
from roundtable_tui.text import pluralize

_ENDINGS: dict[Action, str] = {
    "halt": "HALTED: only your written reason overrides it",
    "escalate": "ESCALATED: you choose",
    "defer": "DEFERRED: every position is kept",
    "moderate": "the round is unresolved, and the moderator adds a compromise",
    "discuss": "the round is unresolved",
    "document": "it is documented, and blocks nothing",
}
_REACTIONS: dict[Reaction, str] = {
    "consensus": "go on with the winner",
    "document": "go on with the dissent noted; DEFERRED if there is no winner",
    "discuss": _ENDINGS["discuss"],
    "escalate": _ENDINGS["escalate"],
    "halt": _ENDINGS["halt"],
}
_AGREEMENTS: dict[Agreement, str] = {
    "if_all_panels_agree": "all panels agree",
    "if_majority_panels_agree": "a majority agrees",
    "if_any_panel_disagrees": "any panel disagrees",
}
_SETTLED_BY = {
    "mitigation": "a mitigation, or an accepted compromise",
    "acceptance": "the raiser accepts an answer",
}


class _Branch(NamedTuple):
    case: str
    result: str
    branches: Sequence["_Branch"] = ()


class _Step(NamedTuple):
    title: str
    question: str
    branches: list[_Branch]


def describe_algorithm(algorithm: Algorithm) -> list[tuple[str, list[str]]]:
    """Headings, each with its sentences, unwrapped."""
    within, level = algorithm.within_panel, algorithm.project_level
    panels = [
        f"A panel holds the option that has {describe_threshold(within.threshold)} of its seats."
    ]
    if within.plurality:
        panels.append("A split panel takes its plurality, at low confidence.")
    if within.abstainers == "stay":
        panels.append("Abstainers stay in the count.")
    if within.ties == "first_seat":
        panels.append("A tie goes to the seat named first.")
    winner = [
        f"The winner needs {describe_threshold(level.threshold)} of {_electorate(algorithm)}."
    ]
    if level.lead:
        winner = [
            f"The {level.lead} panel leads: its position wins, whatever the others say.",
            "If it is split, the other panels choose among its best-supported options.",
            f"If it abstains: {winner[0].lower()}",
        ]
    winner += [_sentence(branch, "If ") for branch in _agreements(algorithm)]
    concerns = [_row_in_words(case, row) for case, row in _rows(algorithm)]
    concerns.append(f"{'Any other' if algorithm.rows else 'Any'} concern is only documented.")
    if required := algorithm.required_panels():
        concerns.append(f"If {_either(required)} gives no answer at all, you choose.")
    sections = [
        ("Panels", panels),
        ("Winner", winner),
        ("Unresolved", [_sentence(branch, "After ") for branch in _unresolved(algorithm)]),
        ("Concerns", concerns),
        ("Policies", [_policy_in_words(policy) for policy in algorithm.policies]),
    ]
    if algorithm.prose:
        where = ", ".join(algorithm.prose)
        sections.append(("Prose", [f"'logic' is not executed. It is for the reader: {where}."]))
    return [(heading, sentences) for heading, sentences in sections if sentences]


def render_decision_tree(algorithm: Algorithm, width: int = 80) -> str:
    """The tree as plain text, no line wider than `width` cells, which must be 40 or more."""
    lines: list[str] = []
    for step in _steps(algorithm):
        lines.append(f"╭─ {step.title} ".ljust(width - 1, "─") + "╮")
        lines += [
            f"│ {set_cell_size(line, width - 4)} │" for line in _wrap(step.question, width - 4)
        ]
        lines.append("╰─┬".ljust(width - 1, "─") + "╯")
        lines += _draw(step.branches, "  ", width, continues=True)
        lines.append("  ▼")
    lines += _wrap(
        "DECIDED, if nothing above holds it back. Dissent and conditions are kept.", width
    )
    return "\n".join(lines)


def _steps(algorithm: Algorithm) -> list[_Step]:
    steps = [_panel_step(algorithm), _project_step(algorithm)]
    if required := algorithm.required_panels():
        silence = [_Branch("yes", f"at least {_ENDINGS['escalate']}"), _Branch("no", "go on")]
        steps.append(_Step("Silence", f"Is {_either(required)} wholly absent?", silence))
    if algorithm.agreement:
        question = "Which holds first?"
        if any(row.preempts for row in algorithm.rows):
            question += " (Skipped where a panel objects, below.)"
        steps.append(_Step("Agreement", question, _agreements(algorithm)))
    concerns = [_row_branch(case, row) for case, row in _rows(algorithm)]
    concerns += [
        _Branch("violating a constitution's policy", "1 exchange, then its on_violation"),
        _Branch("any other", _ENDINGS["document"]),
    ]
    # Policies are tried before the algorithm's own rows.
    concerns.insert(sum(bool(policy.rule) for policy in algorithm.policies), concerns.pop(-2))
    question = "Which row does each concern against the winner match first?"
    return [
        *steps,
        _Step("Concerns", question, concerns),
        _Step("Unresolved", "How many rounds in a row are unresolved?", _unresolved(algorithm)),
    ]


def _panel_step(algorithm: Algorithm) -> _Step:
    rule = algorithm.within_panel
    counted = "Absent seats count; abstainers do not."
    if rule.abstainers == "stay":
        counted = "Absent seats and abstainers count."
    split = "it takes its plurality, or else is split" if rule.plurality else "the panel is split"
    branches = [_Branch("yes", "the panel holds it"), _Branch("no", split)]
    if rule.ties == "first_seat":
        branches.insert(1, _Branch("several tie", "it holds that of the seat named first"))
    question = f"Does one option have {describe_threshold(rule.threshold)} of its seats? {counted}"
    return _Step("Each panel", question, branches)


def _project_step(algorithm: Algorithm) -> _Step:
    level = algorithm.project_level
    question = f"one option have {describe_threshold(level.threshold)} of {_electorate(algorithm)}?"
    counting = [_Branch("yes", "it is the winner"), _Branch("no", _ENDINGS["discuss"])]
    if not level.lead:
        return _Step("The project", f"Does {question}", counting)
    branches = [
        _Branch("holds an option", "it is the winner, whatever the others say"),
        _Branch("is split", "the others choose among its best-supported options, if they can"),
        _Branch("abstains", f"does {question}", counting),
    ]
    return _Step("The project", f"Where does the lead panel, {level.lead}, stand?", branches)


def _electorate(algorithm: Algorithm) -> str:
    weights = [f"{panel} {weight:g}" for panel, weight in algorithm.weights.items() if weight != 1]
    return f"the panels' weight ({', '.join(weights)}, others 1)" if weights else "the panels"


def _agreements(algorithm: Algorithm) -> list[_Branch]:
    return [
        _Branch(case, _REACTIONS[algorithm.agreement[rule]])
        for rule, case in _AGREEMENTS.items()
        if rule in algorithm.agreement
    ]


def _unresolved(algorithm: Algorithm) -> list[_Branch]:
    level = algorithm.project_level
    limit = level.unresolved_rounds
    moderated = min(level.moderate_from or limit, limit)
    spans = [
        (1, moderated - 1, "the seats vote again"),
        (moderated, limit - 1, "the moderator adds a compromise, and the seats vote again"),
        (limit, limit, _ENDINGS[level.otherwise]),
    ]
    branches = []
    for first, last, result in spans:
        rounds = pluralize(last, "round") if first == last else f"{first} to {last} rounds"
        case = f"{rounds}, or if all abstain" if last == limit else rounds
        branches += [_Branch(case, result)] if first <= last else []
    return branches


def _rows(algorithm: Algorithm) -> Iterator[tuple[str, ConcernRule]]:
    """Every row in the order that the judge tries them, with words for what it matches."""
    for policy in algorithm.policies:
        if policy.rule:
            yield f"violating the policy {policy.id}", ConcernRule.for_policy(policy)
    for row in algorithm.rows:
        levels = SEVERITIES[SEVERITIES.index(row.severity) : SEVERITIES.index(row.up_to) + 1]
        violating = ", violating a constraint" if row.violates else ""
        yield f"from {_either(row.panels) or 'any panel'}, {_either(levels)}{violating}", row


def _exchanges(row: ConcernRule) -> str:
    return pluralize(row.exchanges, "exchange") + (
        f" with {row.answered_by}" if row.answered_by else ""
    )


def _row_branch(case: str, row: ConcernRule) -> _Branch:
    if not row.exchanges:
        return _Branch(case, _ENDINGS[row.then])
    settled = _Branch(_SETTLED_BY[row.settled_by], "settled, as a condition")
    return _Branch(case, _exchanges(row), [settled, _Branch("otherwise", _ENDINGS[row.then])])


def _row_in_words(case: str, row: ConcernRule) -> str:
    start, ending = case[0].upper() + case[1:], _calm(_ENDINGS[row.then])
    if not row.exchanges:
        return f"{start}: no exchange; {ending}."
    settles = "a mitigation" if row.settled_by == "mitigation" else "the raiser's acceptance"
    return f"{start}: {_exchanges(row)}, settled by {settles}; otherwise {ending}."


def _policy_in_words(policy: Policy) -> str:
    notes = [] if policy.rule else ["guidance"]
    for label, value in (
        ("shown to", policy.trigger),
        ("applies to", policy.applies_to),
        ("enforced by", policy.enforced_by),
    ):
        notes += [f"{label} {value}"] if value else []
    text = " ".join((policy.rule or policy.description or "").split())
    return f"{policy.id} ({', '.join(notes)}): {text}" if notes else f"{policy.id}: {text}"


def _sentence(branch: _Branch, opening: str) -> str:
    return f"{opening}{branch.case}: {_calm(branch.result)}."


def _calm(ending: str) -> str:
    """An ending as it reads inside a sentence."""
    outcome, colon, rest = ending.partition(": ")
    return f"{outcome.lower()}, and {rest}" if colon else ending.lower()


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _draw(branches: Sequence[_Branch], indent: str, width: int, continues: bool) -> Iterator[str]:
    for index, branch in enumerate(branches):
        last = index == len(branches) - 1 and not continues
        fork, stem = ("└─ ", "   ") if last else ("├─ ", "│  ")
        first, *rest = _wrap(f"{branch.case} ─▶ {branch.result}", width - len(indent) - 5)
        yield indent + fork + first
        yield from (f"{indent}{stem}  {line}" for line in rest)
        yield from _draw(branch.branches, indent + stem, width, continues=False)


def _wrap(text: str, width: int) -> list[str]:
    """By cells, not characters: a panel may be named in a script that is twice as wide."""
    lines: list[str] = []
    for word in (piece for whole in text.split() for piece in chop_cells(whole, width)):
        if lines and cell_len(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
