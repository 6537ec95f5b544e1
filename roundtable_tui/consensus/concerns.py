"""Where each concern stands, were its option to win."""

from dataclasses import dataclass

from roundtable_tui.consensus.algorithm import Action, Algorithm, ConcernRule, find_name
from roundtable_tui.consensus.facts import SEVERITIES, Concern, Exchange, Facts
from roundtable_tui.consensus.verdict import ConcernStanding, Condition, Standing

_ENDINGS: dict[Action, tuple[Standing, str]] = {
    "halt": ("halted", "it is a veto"),
    "escalate": ("escalated", "the person decides"),
    "defer": ("deferred", "the decision is deferred"),
    "moderate": ("moderate", "it goes to the moderator"),
    "discuss": ("revote", "the round is unresolved"),
    "document": ("documented", "it is documented as a risk"),
}


@dataclass(frozen=True)
class Weighed:
    """A concern under the row that it matched."""

    concern: Concern
    finding: ConcernStanding
    row: ConcernRule | None = None
    condition: Condition | None = None


def subject(concern: Concern) -> str:
    return f"{concern.panel}'s {concern.severity} concern against {concern.option}"


def weigh(algorithm: Algorithm, facts: Facts, concern: Concern) -> Weighed:
    row, breach = _match(algorithm, facts, concern)
    settling = None
    standing: Standing
    if concern.vetoed:
        standing, words = "halted", "is a veto that still stands"
    elif row is None:
        standing, words = "documented", "is documented, and blocks nothing"
    elif settling := next((e for e in _looked_at(row, concern) if _settles(row, e)), None):
        accepted = f" that {concern.panel} accepted" if settling.accepted else ""
        standing, words = "settled", f"is settled by a {settling.response}{accepted}"
    else:
        standing, words = _unsettled(row, concern)
    finding = ConcernStanding(
        concern=concern.id,
        standing=standing,
        reason=f"{subject(concern)}{breach} {words}",
        answered_by=find_name(row.answered_by, facts.panels) if row else None,
    )
    condition = Condition(concern=concern.id, text=settling.text) if settling else None
    return Weighed(concern, finding, row, condition)


def _match(algorithm: Algorithm, facts: Facts, concern: Concern) -> tuple[ConcernRule | None, str]:
    """The first row that matches, policies first; and words for what the concern violates."""
    policies = (*facts.policies, *algorithm.policies)
    for policy in policies:
        if policy.rule and find_name(concern.violates, [policy.id]):
            return ConcernRule.for_policy(policy), f" (it violates the policy {policy.id})"
    constraint = find_name(concern.violates, (each.name for each in facts.constraints))
    breach = ""
    if constraint:
        breach = f" (it violates the constraint {constraint})"
    elif concern.violates:
        breach = f" (it names {concern.violates}, which is no constraint or binding policy)"
    rank = SEVERITIES.index
    rows = (
        row
        for row in algorithm.rows
        if (not row.panels or find_name(concern.panel, row.panels))
        and rank(row.severity) <= rank(concern.severity) <= rank(row.up_to)
        and (constraint or not row.violates)
    )
    return next(rows, None), breach


def _looked_at(row: ConcernRule, concern: Concern) -> tuple[Exchange, ...]:
    return concern.exchanges[: row.exchanges]


def _settles(row: ConcernRule, exchange: Exchange) -> bool:
    if exchange.response == "objection":
        return False
    return bool(exchange.accepted) or exchange.response == row.settled_by == "mitigation"


def _unsettled(row: ConcernRule, concern: Concern) -> tuple[Standing, str]:
    exchanges = _looked_at(row, concern)
    unreviewed = [e for e in exchanges if e.response != "objection" and e.accepted is None]
    if any(exchange.review_unanswered for exchange in unreviewed):
        return "escalated", "got no answer when its raiser was asked, so the person decides"
    if unreviewed:
        return "review", f"has a {unreviewed[0].response} that {concern.panel} has yet to review"
    if len(exchanges) < row.exchanges:
        return "mitigate", f"needs an answer (exchange {len(exchanges) + 1} of {row.exchanges})"
    standing, ending = _ENDINGS[row.then]
    if not exchanges:
        return standing, f"gets no exchange: {ending}"
    last = exchanges[-1].response
    how = "met an objection" if last == "objection" else f"stands after a refused {last}"
    return standing, f"{how}, with no exchange left: {ending}"
