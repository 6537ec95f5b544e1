"""Describe a finished turn of a review: what the seat found, merged or voted."""

from collections import Counter

from roundtable_tui.consensus.facts import ABSTAIN, Evidence
from roundtable_tui.consensus.findings import CONFIRM, REFUTE
from roundtable_tui.session.records.parsed_replies import Duplicates, Findings, Votes
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import pluralize

_VERBS = {CONFIRM: "confirms", REFUTE: "refutes", ABSTAIN: "is unsure of"}
_EARLIER_VERBS = _VERBS | {CONFIRM: "still sees", REFUTE: "no longer sees"}


def describe_review_reply(topic: Topic, reply: Findings | Duplicates | Votes) -> str:
    """Return the verb phrase that follows the seat's name."""
    if isinstance(reply, Findings):
        count = len(reply.findings)
        return f"raises {pluralize(count, 'finding')}" if count else "finds nothing"
    if isinstance(reply, Duplicates):
        count = len(reply.same)
        return f"sees {pluralize(count, 'group')} of duplicates" if count else "sees no duplicates"
    return _describe_votes(topic, reply)


def _describe_votes(topic: Topic, reply: Votes) -> str:
    """To "refute" an earlier review's finding would say that it had never been real."""
    earlier = {each.finding.number for each in topic.findings if not each.finding.wordings}
    on_new = Counter(each.vote for number, each in reply.votes.items() if number not in earlier)
    on_earlier = Counter(each.vote for number, each in reply.votes.items() if number in earlier)
    phrases = [f"{verb} {on_new[vote]}" for vote, verb in _VERBS.items() if on_new[vote]]
    for vote, verb in _EARLIER_VERBS.items():
        if on_earlier[vote]:
            phrases.append(f"{verb} {pluralize(on_earlier[vote], 'earlier finding')}")
    return ", ".join(phrases)


def list_review_reply(reply: Findings | Duplicates | Votes) -> list[str]:
    """Write the reply's block out, one item to a line."""
    if isinstance(reply, Findings):
        return [
            f"{each.severity}: {each.title}. {each.text}{_list_quotations(each.evidence)}"
            for each in reply.findings
        ]
    if isinstance(reply, Duplicates):
        return [" = ".join(f"R{number}" for number in group) for group in reply.same]
    return [
        f"{_VERBS[each.vote]} F{number}: {each.reasoning}{_list_quotations(each.evidence)}"
        for number, each in reply.votes.items()
    ]


def _list_quotations(evidence: Evidence) -> str:
    return "".join(f" [{quotation.describe()}]" for quotation in evidence)
