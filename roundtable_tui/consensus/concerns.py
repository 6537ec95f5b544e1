"""Assess each concern: find the rule that covers it, and where it stands if its option wins.

A concern is answered in exchanges. Its rule says how many are allowed, what settles the concern,
and what happens if none does.
"""

from dataclasses import dataclass
from typing import assert_never

from roundtable_tui.consensus.algorithm import Action, Algorithm, ConcernRule, find_name
from roundtable_tui.consensus.facts import SEVERITIES, Concern, Exchange, Facts
from roundtable_tui.consensus.verdict import ConcernStanding, Condition, Standing


@dataclass(frozen=True)
class Assessment:
    """Where a concern would stand if its option won."""

    concern: Concern
    finding: ConcernStanding
    # None if no rule covers the concern.
    rule: ConcernRule | None
    # The answer that settled the concern, if one did.
    condition: Condition | None

    @property
    def is_veto(self) -> bool:
        return self.finding.standing == "halted"


def describe_concern(concern: Concern) -> str:
    return f"{concern.panel}'s {concern.severity} concern against {concern.option}"


def assess_concern(algorithm: Algorithm, facts: Facts, concern: Concern) -> Assessment:
    rule, violation = _find_rule(algorithm, facts, concern)
    condition = None
    standing: Standing
    if concern.vetoed:
        standing, explanation = "halted", "is a veto that still stands"
    elif rule is None:
        standing, explanation = "documented", "is documented, and blocks nothing"
    elif exchange := _find_settling_exchange(rule, concern):
        standing, explanation = "settled", f"is settled by a {exchange.response}"
        if exchange.accepted:
            explanation += f" that {concern.panel} accepted"
        condition = Condition(concern=concern.id, text=exchange.text)
    else:
        standing, explanation = _assess_unsettled(rule, concern)

    subject = describe_concern(concern)
    if violation:
        subject += f" ({violation})"
    finding = ConcernStanding(
        concern=concern.id,
        standing=standing,
        reason=f"{subject} {explanation}",
        answered_by=find_name(rule.answered_by, facts.panels) if rule else None,
    )
    return Assessment(concern, finding, rule, condition)


def _find_rule(
    algorithm: Algorithm, facts: Facts, concern: Concern
) -> tuple[ConcernRule | None, str]:
    """Return the first rule that covers the concern, and a phrase for what it violates, or "".

    A binding policy comes before any of the algorithm's rules.
    """
    for policy in (*facts.policies, *algorithm.policies):
        if policy.rule and find_name(concern.violates, [policy.id]):
            return ConcernRule.for_policy(policy), f"it violates the policy {policy.id}"

    constraint = find_name(concern.violates, [each.name for each in facts.constraints])
    violation = ""
    if constraint:
        violation = f"it violates the constraint {constraint}"
    elif concern.violates:
        violation = f"it names {concern.violates}, which is no constraint or binding policy"

    for rule in algorithm.rows:
        if _rule_covers(rule, concern, violates_constraint=bool(constraint)):
            return rule, violation
    return None, violation


def _rule_covers(rule: ConcernRule, concern: Concern, *, violates_constraint: bool) -> bool:
    if rule.panels and not find_name(concern.panel, rule.panels):
        return False
    if rule.violates and not violates_constraint:
        return False
    rank = SEVERITIES.index
    return rank(rule.severity) <= rank(concern.severity) <= rank(rule.up_to)


def _allowed_exchanges(rule: ConcernRule, concern: Concern) -> tuple[Exchange, ...]:
    """Drop the exchanges beyond the rule's limit, which another algorithm may have allowed."""
    return concern.exchanges[: rule.exchanges]


def _find_settling_exchange(rule: ConcernRule, concern: Concern) -> Exchange | None:
    for exchange in _allowed_exchanges(rule, concern):
        if exchange.response == "objection":
            continue
        mitigation_suffices = exchange.response == "mitigation" and rule.settled_by == "mitigation"
        if exchange.accepted or mitigation_suffices:
            return exchange
    return None


def _assess_unsettled(rule: ConcernRule, concern: Concern) -> tuple[Standing, str]:
    """Return the standing of a concern that no exchange has settled, and an explanation."""
    exchanges = _allowed_exchanges(rule, concern)
    unreviewed = [
        exchange
        for exchange in exchanges
        if exchange.response != "objection" and exchange.accepted is None
    ]
    if any(exchange.review_unanswered for exchange in unreviewed):
        return "escalated", "got no answer when its raiser was asked, so the person decides"
    if unreviewed:
        return "review", f"has a {unreviewed[0].response} that {concern.panel} has yet to review"
    if len(exchanges) < rule.exchanges:
        return "mitigate", f"needs an answer (exchange {len(exchanges) + 1} of {rule.exchanges})"

    standing, consequence = _apply_action(rule.then)
    if not exchanges:
        return standing, f"gets no exchange: {consequence}"
    last = exchanges[-1].response
    history = "met an objection" if last == "objection" else f"stands after a refused {last}"
    return standing, f"{history}, with no exchange left: {consequence}"


def _apply_action(action: Action) -> tuple[Standing, str]:
    """Return the standing that a rule's final action gives a concern, and a phrase for it."""
    match action:
        case "halt":
            return "halted", "it is a veto"
        case "escalate":
            return "escalated", "the person decides"
        case "defer":
            return "deferred", "the decision is deferred"
        case "moderate":
            return "moderate", "it goes to the moderator"
        case "discuss":
            return "revote", "the round is unresolved"
        case "document":
            return "documented", "it is documented as a risk"
        case _:
            assert_never(action)
