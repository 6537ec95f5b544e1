"""The judge: facts and an algorithm in, a verdict out."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

from roundtable_tui.consensus.algorithm import Agreement, Algorithm, find_name
from roundtable_tui.consensus.concerns import Weighed, subject, weigh
from roundtable_tui.consensus.counting import Count, count, explain_panels, explain_winner
from roundtable_tui.consensus.facts import ABSTAIN, Concern, Facts, Ruling
from roundtable_tui.consensus.threshold import support
from roundtable_tui.consensus.verdict import ConcernStanding, NextStep, Outcome, Standing, Verdict

# Gravest first.
_RESULTS: dict[Standing, tuple[Outcome, NextStep | None]] = {
    "halted": ("halted", None),
    "escalated": ("escalated", None),
    "deferred": ("deferred", None),
    "review": ("open", "review"),
    "mitigate": ("open", "mitigate"),
    "moderate": ("open", "moderate"),
    "revote": ("open", "revote"),
}
_GRAVITY = list(_RESULTS)
_UNRESOLVED = ("moderate", "revote")


class _Block(NamedTuple):
    """Something that stands between the count and a decision."""

    standing: Standing
    reason: str


def judge(algorithm: Algorithm, facts: Facts) -> Verdict:
    """The verdict after the latest round."""
    result = count(algorithm, facts.panels, facts.signals())
    weighed = [weigh(algorithm, facts, concern) for concern in facts.concerns]
    option = facts.ruling.option if facts.ruling else result.winner
    against = [each for each in weighed if each.concern.option == option]
    findings = tuple(_finding(each, option, facts.ruling) for each in weighed)
    counting = explain_winner(algorithm, result)
    trace = [*explain_panels(result), counting] if facts.rounds else []
    trace += [f.reason for f in findings if f.standing != "recorded"]

    gravest: _Block | None = None
    unresolved = 0
    if facts.ruling:
        reason = _ruling_in_words(facts.ruling, against)
    elif not facts.rounds:
        reason = "No ballot has been cast yet"
        gravest = _Block("revote", reason)
    else:
        unresolved = _unresolved_in_a_row(algorithm, facts, weighed)
        blocks = _blocks(algorithm, result, against)
        silences = _silences(algorithm, result)
        # Among equals the first speaks: a next step is named over what led to it.
        blocks = silences + _next_step(algorithm, result, blocks, unresolved) + blocks
        gravest = min(blocks, key=lambda block: _GRAVITY.index(block.standing), default=None)
        if rule := _agreement(algorithm, result, against):
            trace.append(f"The rule {rule} applies: {algorithm.agreement[rule]}")
        trace += [block.reason for block in silences]
        reason = gravest.reason if gravest else f"{option} is decided: {counting}"
    outcome, step = _RESULTS[gravest.standing] if gravest else ("decided", None)
    return Verdict(
        algorithm=algorithm.name,
        outcome=outcome,
        next=step,
        option=option,
        reason=reason,
        findings=findings,
        conditions=tuple(each.condition for each in against if each.condition),
        unresolved_rounds=unresolved,
        ruled=facts.ruling is not None,
        trace=(*(line for line in trace if not reason.startswith(line)), reason),
        **_record_of_votes(facts, result, option),
    )


def find_vetoes(algorithm: Algorithm, facts: Facts, option: str) -> tuple[Concern, ...]:
    """The concerns that would halt this option if it won."""
    return tuple(
        concern
        for concern in facts.concerns
        if concern.option == option
        and weigh(algorithm, facts, concern).finding.standing == "halted"
    )


def missing_panels(algorithm: Algorithm, panels: Iterable[str]) -> tuple[str, ...]:
    """The lead and required panels that a roster lacks."""
    seated = list(panels)
    return tuple(name for name in algorithm.required_panels() if not find_name(name, seated))


def _record_of_votes(facts: Facts, result: Count, option: str | None) -> dict[str, Any]:
    signals = facts.signals()
    seats = [seat for panel in facts.panels.values() for seat in panel]
    absent = tuple(seat for seat in seats if seat not in signals)
    carried = tuple(seat for seat in seats if seat in signals and seat not in facts.rounds[-1])
    confidence = result.confidence(not absent and not carried, bool(carried))
    return {
        "confidence": confidence if option == result.winner else "low",
        "panels": result.positions,
        "tally": {held: float(weight) for held, weight in support(result.votes).items()},
        "weight": float(sum(weight for _, weight in result.votes)),
        "absent": absent,
        "carried": carried,
        "dissent": {
            seat: signals[seat]
            for seat in seats
            if option and signals.get(seat, ABSTAIN) not in (option, ABSTAIN)
        },
    }


def _finding(weighed: Weighed, option: str | None, ruling: Ruling | None) -> ConcernStanding:
    concern, finding = weighed.concern, weighed.finding
    if concern.option != option:
        reason = f"{subject(concern)} is only recorded, as {concern.option} has not won"
        return ConcernStanding(concern=concern.id, standing="recorded", reason=reason)
    if ruling and finding.standing in _RESULTS:
        state = "a veto that the person overrode" if finding.standing == "halted" else "unsettled"
        reason = f"{subject(concern)} is {state}, and stays as a risk"
        return ConcernStanding(concern=concern.id, standing="documented", reason=reason)
    return finding


def _ruling_in_words(ruling: Ruling, against: list[Weighed]) -> str:
    vetoing = sorted({e.concern.panel for e in against if e.finding.standing == "halted"})
    override = f", overriding the veto of {' and '.join(vetoing)}" if vetoing else ""
    why = f": {' '.join(ruling.reason.split())}" if ruling.reason.strip() else ""
    return f"The person chose {ruling.option}{override}{why}"


def _agreement(algorithm: Algorithm, result: Count, against: list[Weighed]) -> Agreement | None:
    """The first `if_…` rule that the algorithm has and the count meets."""
    if not algorithm.agreement or not result.votes:
        return None
    if any(each.row and each.row.preempts for each in against):
        return None
    met: dict[Agreement, bool] = {
        "if_all_panels_agree": result.is_unanimous(),
        "if_majority_panels_agree": result.has_majority(),
        "if_any_panel_disagrees": not result.is_unanimous(),
    }
    return next((rule for rule in met if met[rule] and rule in algorithm.agreement), None)


def _blocks(algorithm: Algorithm, result: Count, against: list[Weighed]) -> list[_Block]:
    """What one round's count, and the concerns against its winner, come to."""
    findings = [each.finding for each in against]
    blocks = [_Block(f.standing, f.reason) for f in findings if f.standing in _RESULTS]
    rule = _agreement(algorithm, result, against)
    reaction = algorithm.agreement[rule] if rule else None
    if reaction == "halt":
        return [*blocks, _Block("halted", f"The rule {rule} halts the topic")]
    if reaction == "escalate":
        return [*blocks, _Block("escalated", f"The rule {rule} has the person decide")]
    if reaction == "document" and not result.winner:
        return [_Block("deferred", f"With no winner, the rule {rule} defers the decision")]
    if not result.winner:
        return [_Block("revote", explain_winner(algorithm, result))]
    if reaction == "discuss":
        return [*blocks, _Block("revote", f"The rule {rule} asks for more discussion")]
    return blocks


def _unresolved_in_a_row(algorithm: Algorithm, facts: Facts, weighed: list[Weighed]) -> int:
    signals = list(accumulate(facts.rounds, lambda earlier, ballots: earlier | ballots))
    streak = 0
    # From the latest round back, so that a long topic is not counted all over again.
    for index in reversed(range(facts.counted_from, len(facts.rounds))):
        result = count(algorithm, facts.panels, signals[index])
        stood = [
            e for e in weighed if e.concern.option == result.winner and e.concern.since <= index
        ]
        blocks = _blocks(algorithm, result, stood)
        if not any(block.standing in _UNRESOLVED for block in blocks):
            break
        streak += 1
    return streak


def _next_step(
    algorithm: Algorithm, result: Count, blocks: list[_Block], unresolved: int
) -> list[_Block]:
    """What follows an unresolved round."""
    causes = [block for block in blocks if block.standing in _UNRESOLVED]
    if not causes:
        return []
    level = algorithm.project_level
    cause = causes[0].reason if not result.winner else f"{result.winner} cannot be decided yet"
    if unresolved > 1:
        cause = f"{unresolved} rounds in a row are unresolved"
    if not result.votes:
        cause = "Every seat abstains"
    if not result.votes or unresolved >= level.unresolved_rounds:
        if level.otherwise == "defer":
            return [_Block("deferred", f"{cause}: the decision is deferred, every position kept")]
        return [_Block("escalated", f"{cause}: the person decides")]
    if level.moderate_from is not None and unresolved >= level.moderate_from:
        return [_Block("moderate", f"{cause}: the moderator adds a compromise")]
    return [_Block("revote", f"{cause}: the seats vote again")]


def _silences(algorithm: Algorithm, result: Count) -> list[_Block]:
    blocks = []
    for name in algorithm.required_panels():
        panel = find_name(name, result.positions)
        if panel is None or result.positions[panel].state == "absent":
            reason = f"{panel or name} must be heard and is absent: silence is not approval"
            blocks.append(_Block("escalated", reason))
    return blocks
