"""The `--json` object. Scripts rely on its keys: add to them, and never rename one."""

from typing import Any

from roundtable_tui.consensus.facts import Facts
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.reports.text.builds import branch_of
from roundtable_tui.reports.text.summary import full_answer, option_backers, topic_card
from roundtable_tui.session.state import Session, Topic

EXIT_STATUS = {"decided": 0, "synthesized": 0, "failed": 1}
EXIT_UNDECIDED = 3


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
    unasked = topic.unasked_seats(verdict.absent) if topic.signals() else []
    # The seats of a synthesis answer without voting.
    spared = unasked if topic.synthesis is None else set(verdict.absent) - failures.keys()
    result["absent"] = [
        {"seat": seat, "error": failures.get(seat, "no ballot")}
        for seat in verdict.absent
        if seat not in spared
    ]
    for row in result["carried"]:
        row["error"] = failures.get(row["seat"])
    for row in result["dissent"]:
        row["reasoning"] = signals[row["seat"]].reasoning if row["seat"] in signals else ""
    if instead is None:
        result |= {"outcome": session.outcome, "reason": topic_card(session, topic).reason}
        result |= _quorum_result(session, topic) | _build_result(session, topic)
    usage = session.usage
    return {
        "session": id,
        "workflow": session.start.workflow,
        "question": topic.question,
        **result,
        "rounds": len(topic.rounds),
        "not_asked": unasked,
        "failed": [{"seat": seat, "error": error} for seat, error in failures.items()],
        "questions": [] if topic.options else list(topic.questions),
        "scripted": session.start.scripted,
        "usage": {
            "calls": usage.calls,
            "tokens": usage.tokens,
            "cost_usd": None if usage.cost_usd is None else round(usage.cost_usd, 8),
        },
    }


def _quorum_result(session: Session, topic: Topic) -> dict[str, Any]:
    if not session.traits.groups_replies or topic.round is None:
        return {}
    return {
        "answer": full_answer(topic),
        "groups": [
            {"option": option.id, "seats": seats, "reply": option.description or option.title}
            for option in topic.options.values()
            if (seats := option_backers(session, topic, option.id))
        ],
        "differences": list(topic.round.differences),
        "preferred": topic.round.preferred,
    }


def _build_result(session: Session, topic: Topic) -> dict[str, Any]:
    result: dict[str, Any] = {"branch": branch} if (branch := branch_of(session)) else {}
    if implementer := session.crew.implementer:
        # What `resume --yes` would run, whether or not a build has begun.
        result["crew"] = {"implementer": implementer.model, "check": session.crew.check}
    if (build := topic.build) is None:
        return result
    seen, waiting = build.inspection, "needs_approval" if session.needs_approval else "unfinished"
    return result | {
        "plan": build.plan.model_dump(mode="json", exclude={"kind"}) if build.plan else None,
        "build": {
            "result": build.ending.result if build.ending else waiting,
            "steps": [
                {"title": job.title, "status": job.status}
                | (job.change.model_dump(include={"before", "after"}) if job.change else {})
                for job in build.jobs
            ],
            "check": build.crew.check,
            "passed": seen.passed if seen else None,
            "output": seen.output if seen else "",
        },
    }


def exit_status(session: Session) -> int:
    return EXIT_STATUS.get(session.outcome, EXIT_UNDECIDED)


def _no_verdict(session: Session, topic: Topic) -> Verdict:
    return Verdict(
        algorithm=session.algorithm_of(topic).name,
        outcome="open",
        reason="There is no verdict yet.",
        absent=tuple(topic.failures()),
    )
