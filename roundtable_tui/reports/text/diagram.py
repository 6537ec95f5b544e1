"""Explain an algorithm in sentences and as a decision tree, both from the rules that really run."""

from collections.abc import Sequence

from roundtable_tui.consensus.algorithm import (
    Action,
    Agreement,
    Algorithm,
    ConcernRule,
    Reaction,
    normalize_name,
)
from roundtable_tui.consensus.facts import SEVERITIES, Policy
from roundtable_tui.consensus.required import find_required_panels
from roundtable_tui.consensus.threshold import describe_threshold
from roundtable_tui.reports.text.flowchart import Branch, Step, render_flowchart
from roundtable_tui.text import as_sentence, one_line, pluralize

_ACTION_TEXT: dict[Action, str] = {
    "halt": "HALTED: the panel that objects can lift it, or you override it",
    "escalate": "ESCALATED: you choose",
    "defer": "DEFERRED: every position is kept",
    "moderate": "the round is unresolved, and the moderator adds a compromise",
    "discuss": "the round is unresolved",
    "document": "it is documented, and blocks nothing",
}
_REACTION_TEXT: dict[Reaction, str] = {
    "consensus": "go on with the winner",
    "document": "go on with the dissent noted; DEFERRED if there is no winner",
    "discuss": _ACTION_TEXT["discuss"],
    "escalate": _ACTION_TEXT["escalate"],
    "halt": "HALTED: you choose",
}
_AGREEMENT_TEXT: dict[Agreement, str] = {
    "if_all_panels_agree": "all panels agree",
    "if_majority_panels_agree": "a majority agrees",
    "if_any_panel_disagrees": "any panel disagrees",
}
_SETTLED_BY_TEXT = {
    "mitigation": "a mitigation, or an accepted compromise",
    "acceptance": "the objecting panel accepts an answer",
}
_SAFE_FROM_ABSENCE = "if the absent seats could not change that"


# The algorithm in sentences.


def describe_algorithm(algorithm: Algorithm) -> list[tuple[str, list[str]]]:
    """Return headings, each with its unwrapped sentences."""
    sections = {
        "Panels": _describe_panels(algorithm),
        "Winner": _describe_winner(algorithm),
        "Silence": _describe_silence(algorithm),
        "Unresolved": _as_sentences("After", _unresolved_branches(algorithm)),
        "Concerns": _describe_concerns(algorithm),
        "Policies": [_describe_policy(policy) for policy in algorithm.policies],
    }
    if algorithm.prose:
        places = ", ".join(algorithm.prose)
        sections["Prose"] = [f"'logic' is not executed. It is for the reader: {places}."]
    return [(heading, sentences) for heading, sentences in sections.items() if sentences]


def _describe_panels(algorithm: Algorithm) -> list[str]:
    rule = algorithm.within_panel
    threshold = describe_threshold(rule.threshold)
    sentences = [f"A panel backs the option that has {threshold} of its seats."]
    if rule.plurality:
        sentences.append(
            f"A split panel takes its most popular option, at low confidence, {_SAFE_FROM_ABSENCE}."
        )
    if rule.abstainers == "stay":
        sentences.append("Abstainers stay in the count.")
    if rule.ties == "first_seat":
        sentences.append("A tie goes to the seat named first.")
    return sentences


def _describe_winner(algorithm: Algorithm) -> list[str]:
    by_count = f"The winner needs {_winning_share(algorithm)}."
    sentences = [by_count]
    if lead := algorithm.project_level.lead:
        sentences = [
            f"The {lead} panel leads: its position wins, whatever the others say.",
            "If it is split, the other panels choose among its best-supported options, "
            f"{_SAFE_FROM_ABSENCE}.",
            f"If it abstains: {by_count.lower()}",
        ]
    if algorithm.project_level.plurality:
        sentences.append(
            f"It wins {_describe_plurality_confidence(algorithm)}. A tie has no winner."
        )
    return sentences + _as_sentences("If", _agreement_branches(algorithm))


def _describe_silence(algorithm: Algorithm) -> list[str]:
    required = _join_with_or(_required_panels(algorithm))
    if not required:
        return []
    return [f"If half or more of the seats of {required} never voted on the winner, you choose."]


def _describe_concerns(algorithm: Algorithm) -> list[str]:
    sentences = [_describe_concern_rule(case, rule) for case, rule in _policy_rules(algorithm)]
    if sentences and _has_veto_row(algorithm):
        sentences.append("A policy never weakens a veto below.")
    sentences += [_describe_concern_rule(case, rule) for case, rule in _row_rules(algorithm)]
    sentences += _as_sentences("If it is", _unclear_branches(algorithm))
    if algorithm.rows:
        sentences.append("Any other concern is only documented.")
    else:
        sentences.append("Any concern is only documented.")
    return sentences


def _describe_concern_rule(case: str, rule: ConcernRule) -> str:
    opening = as_sentence(case)
    action = _as_clause(_ACTION_TEXT[rule.then])
    if not rule.exchanges:
        return f"{opening}: not open to an answer; {action}."
    settled_by = "a mitigation" if rule.settled_by == "mitigation" else "one that the panel accepts"
    return f"{opening}: {_describe_exchanges(rule)}, settled by {settled_by}; otherwise {action}."


def _describe_policy(policy: Policy) -> str:
    notes = []
    if not policy.rule:
        notes.append("guidance")
    if policy.trigger:
        notes.append(f"shown to {policy.trigger}")
    if policy.applies_to:
        notes.append(f"applies to {policy.applies_to}")
    if policy.enforced_by:
        notes.append(f"enforced by {policy.enforced_by}")
    text = one_line(policy.rule or policy.description or "")
    if notes:
        return f"{policy.id} ({', '.join(notes)}): {text}"
    return f"{policy.id}: {text}"


def _as_sentences(conjunction: str, branches: list[Branch]) -> list[str]:
    return [f"{conjunction} {branch.case}: {_as_clause(branch.result)}." for branch in branches]


def _as_clause(result: str) -> str:
    """Reword `ESCALATED: you choose` as `escalated, and you choose`."""
    outcome, colon, explanation = result.partition(": ")
    if colon:
        return f"{outcome.lower()}, and {explanation}"
    return result.lower()


# The algorithm as a decision tree.


def render_decision_tree(algorithm: Algorithm, width: int = 80) -> str:
    """Draw the tree as plain text, with no line wider than `width` cells (at least 40)."""
    steps = [_panel_step(algorithm), _project_step(algorithm)]
    if _required_panels(algorithm):
        steps.append(_silence_step(algorithm))
    if algorithm.agreement:
        steps.append(_agreement_step(algorithm))
    steps += [_concerns_step(algorithm), _unresolved_step(algorithm)]
    conclusion = "DECIDED, if nothing above blocks it. Dissent and conditions are kept."
    return render_flowchart(steps, conclusion, width)


def _panel_step(algorithm: Algorithm) -> Step:
    rule = algorithm.within_panel
    question = f"Does one option have {describe_threshold(rule.threshold)} of its seats?"
    if rule.abstainers == "stay":
        question += " Absent seats and abstainers count."
    else:
        question += " Absent seats count; abstainers do not."
    branches = [Branch("yes", "the panel backs it")]
    if rule.ties == "first_seat":
        branches.append(Branch("several tie", "it backs that of the seat named first"))
    if rule.plurality:
        branches.append(
            Branch("no", f"it takes its most popular option {_SAFE_FROM_ABSENCE}, or else is split")
        )
    else:
        branches.append(Branch("no", "the panel is split"))
    return Step("Each panel", question, branches)


def _project_step(algorithm: Algorithm) -> Step:
    lead = algorithm.project_level.lead
    share = _winning_share(algorithm)
    by_count = [Branch("yes", "it is the winner"), Branch("no", _ACTION_TEXT["discuss"])]
    if algorithm.project_level.plurality:
        by_count[0] = Branch(
            "yes", f"it is the winner, {_describe_plurality_confidence(algorithm)}"
        )
    if not lead:
        return Step("The project", f"Does one option have {share}?", by_count)
    branches = [
        Branch("backs an option", "it is the winner, whatever the others say"),
        Branch(
            "is split", f"the others choose among its best-supported options, {_SAFE_FROM_ABSENCE}"
        ),
        Branch("abstains", f"does one option have {share}?", by_count),
    ]
    return Step("The project", f"Where does the lead panel, {lead}, stand?", branches)


def _silence_step(algorithm: Algorithm) -> Step:
    required = _join_with_or(_required_panels(algorithm))
    question = f"Did half or more of the seats of {required} never vote on the winner?"
    branches = [Branch("yes", f"at least {_ACTION_TEXT['escalate']}"), Branch("no", "go on")]
    return Step("Silence", question, branches)


def _agreement_step(algorithm: Algorithm) -> Step:
    question = "Which is true first?"
    if any(row.preempts for row in algorithm.rows):
        question += " (Skipped where a panel objects, below.)"
    return Step("Agreement", question, _agreement_branches(algorithm))


def _concerns_step(algorithm: Algorithm) -> Step:
    # In the order that the judge tries them: policies come before the algorithm's own rows.
    branches = [
        *(_concern_branch(case, rule) for case, rule in _policy_rules(algorithm)),
        Branch("violating a constitution's policy", "1 answer, then its on_violation"),
        *(_concern_branch(case, rule) for case, rule in _row_rules(algorithm)),
        *_unclear_branches(algorithm),
        Branch("any other", _ACTION_TEXT["document"]),
    ]
    question = "Which rule does each concern against the winner match first?"
    if _has_veto_row(algorithm):
        question += " A policy never weakens a veto."
    return Step("Concerns", question, branches)


def _concern_branch(case: str, rule: ConcernRule) -> Branch:
    action = _ACTION_TEXT[rule.then]
    if not rule.exchanges:
        return Branch(case, action)
    settled = Branch(_SETTLED_BY_TEXT[rule.settled_by], "settled, as a condition")
    unsettled = Branch("conceded, or otherwise", action)
    return Branch(case, _describe_exchanges(rule), [settled, unsettled])


def _unresolved_step(algorithm: Algorithm) -> Step:
    question = "How many rounds in a row are unresolved?"
    return Step("Unresolved", question, _unresolved_branches(algorithm))


# Wording that both forms share.


def _required_panels(algorithm: Algorithm) -> list[str]:
    """Return the panels that the judge would require, if all that are named were seated."""
    named = [
        *algorithm.required_panels(),
        *(panel for row in algorithm.rows for panel in row.panels),
        *(panel for policy in algorithm.policies for panel in policy.panels()),
    ]
    spellings = {normalize_name(panel): panel for panel in named}
    return find_required_panels(algorithm, (), spellings.values())


def _has_veto_row(algorithm: Algorithm) -> bool:
    return any(row.then == "halt" for row in algorithm.rows)


def _unclear_branches(algorithm: Algorithm) -> list[Branch]:
    required = _join_with_or(_required_panels(algorithm))
    cases = []
    if required:
        cases.append(f"from {required}, and not understood")
    if algorithm.lets_any_quote_halt:
        cases.append("not understood, but has a found quote")
    return [Branch(case, _ACTION_TEXT["escalate"]) for case in cases]


def _winning_share(algorithm: Algorithm) -> str:
    threshold = describe_threshold(algorithm.project_level.threshold)
    weights = [f"{panel} {weight:g}" for panel, weight in algorithm.weights.items() if weight != 1]
    listed = f" ({', '.join(weights)}, others 1)" if weights else ""
    if algorithm.project_level.plurality:
        measure = "weight" if weights else "panels"
        return f"more {measure} than any other{listed}, however the absent seats would vote"
    if weights:
        return f"{threshold} of the panels' weight{listed}"
    return f"{threshold} of the panels"


def _describe_plurality_confidence(algorithm: Algorithm) -> str:
    threshold = describe_threshold(algorithm.project_level.threshold)
    return f"at low confidence unless it has {threshold} of the weight"


def _agreement_branches(algorithm: Algorithm) -> list[Branch]:
    return [
        Branch(case, _REACTION_TEXT[algorithm.agreement[agreement]])
        for agreement, case in _AGREEMENT_TEXT.items()
        if agreement in algorithm.agreement
    ]


def _unresolved_branches(algorithm: Algorithm) -> list[Branch]:
    level = algorithm.project_level
    limit = level.unresolved_rounds
    first_moderated = min(level.moderate_from or limit, limit)
    branches = []
    if first_moderated > 1:
        branches.append(Branch(_format_round_range(1, first_moderated - 1), "the seats vote again"))
    if first_moderated < limit:
        result = "the moderator adds a compromise, and the seats vote again"
        branches.append(Branch(_format_round_range(first_moderated, limit - 1), result))
    last_case = f"{pluralize(limit, 'round')}, or if all abstain"
    return [*branches, Branch(last_case, _ACTION_TEXT[level.otherwise])]


def _format_round_range(first: int, last: int) -> str:
    if first == last:
        return pluralize(last, "round")
    return f"{first} to {last} rounds"


def _policy_rules(algorithm: Algorithm) -> list[tuple[str, ConcernRule]]:
    """Pair the rule of each binding policy with a description of the concerns that it matches."""
    return [
        (f"violating the policy {policy.id}", ConcernRule.for_policy(policy))
        for policy in algorithm.policies
        if policy.rule
    ]


def _row_rules(algorithm: Algorithm) -> list[tuple[str, ConcernRule]]:
    """Pair each of the algorithm's rows with a description of the concerns that it matches."""
    rules = []
    for row in algorithm.rows:
        severities = SEVERITIES[SEVERITIES.index(row.severity) : SEVERITIES.index(row.up_to) + 1]
        case = f"from {_join_with_or(row.panels) or 'any panel'}, {_join_with_or(severities)}"
        if row.violates:
            case += ", violating a constraint"
        if row.evidence:
            case += ", with a found quote"
        rules.append((case, row))
    return rules


def _describe_exchanges(rule: ConcernRule) -> str:
    exchanges = pluralize(rule.exchanges, "answer")
    if rule.answered_by:
        return f"{exchanges} from {rule.answered_by}"
    return exchanges


def _join_with_or(names: Sequence[str]) -> str:
    """Join names as `a, b or c`."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} or {names[-1]}"
