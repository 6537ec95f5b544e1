"""The `--json` object. Scripts rely on its keys: add to them, and never rename one."""

from typing import Any

from roundtable_tui.consensus.facts import Facts
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.session.state import Session, Topic

EXIT_STATUS = {"decided": 0, "synthesized": 0, "failed": 1}
UNDECIDED = 3


def verdict_result(verdict: Verdict, facts: Facts) -> dict[str, Any]:
    """A verdict, with what it refers to written out."""
    panel_of = {seat: panel for panel, seats in facts.panels.items() for seat in seats}
    findings = {finding.concern: finding for finding in verdict.findings}
    return {
        "outcome": verdict.outcome,
        "next": verdict.next,
        "option": verdict.option,
        "answer": facts.options[verdict.option] if verdict.option else None,
        "confidence": verdict.confidence,
        "algorithm": verdict.algorithm,
        "rounds": len(facts.rounds),
        "options": facts.options,
        "tally": verdict.tally,
        "panels": {
            panel: {"option": position.option, "confidence": position.confidence}
            for panel, position in verdict.panels.items()
        },
        "absent": [{"seat": seat, "error": None} for seat in verdict.absent],
        "carried": [{"seat": seat, "error": None} for seat in verdict.carried],
        "dissent": [
            {"seat": seat, "panel": panel_of[seat], "option": option}
            for seat, option in verdict.dissent.items()
        ],
        "concerns": [
            {
                "from": concern.panel,
                **concern.model_dump(mode="json", exclude={"panel", "since", "vetoed"}),
                "status": findings[concern.id].standing if concern.id in findings else "recorded",
            }
            for concern in facts.concerns
        ],
        "conditions": [condition.text for condition in verdict.conditions],
        "ruling": facts.ruling.model_dump() if facts.ruling and verdict.ruled else None,
        "reason": verdict.reason,
        "trace": list(verdict.trace),
    }


def session_result(id: str, session: Session, instead: Verdict | None = None) -> dict[str, Any]:
    """The result for the latest topic; with `instead`, as that verdict would have it."""
    topic = session.topic or Topic(1, "")
    verdict = instead or topic.verdict or _no_verdict(session, topic)
    result = verdict_result(verdict, session.facts(topic))
    failures, signals = topic.failures(), topic.signals()
    for row in (*result["absent"], *result["carried"]):
        row["error"] = failures.get(row["seat"], "no ballot")
    for row in result["dissent"]:
        row["reasoning"] = signals[row["seat"]].reasoning if row["seat"] in signals else ""
    if instead is None:
        result["outcome"] = session.outcome
        if session.stop and session.outcome in ("failed", "paused"):
            result["reason"] = session.stop.detail or "The run was interrupted."
    usage = session.usage
    return {
        "session": id,
        "workflow": session.start.workflow,
        "question": topic.question,
        **result,
        "rounds": len(topic.rounds),
        "questions": [] if topic.options else list(topic.questions),
        "scripted": session.start.scripted,
        "usage": {
            "calls": usage.calls,
            "tokens": usage.tokens,
            "cost_usd": None if usage.cost_usd is None else round(usage.cost_usd, 8),
        },
    }


def exit_status(session: Session) -> int:
    return EXIT_STATUS.get(session.outcome, UNDECIDED)


def _no_verdict(session: Session, topic: Topic) -> Verdict:
    return Verdict(
        algorithm=session.algorithm_of(topic).name,
        outcome="open",
        reason="There is no verdict yet.",
        absent=tuple(topic.failures()),
    )
