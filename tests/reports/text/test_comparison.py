from copy import deepcopy

from roundtable_tui.config.algorithms.load import list_algorithms, load_algorithm
from roundtable_tui.reports.text.comparison import compare_with_algorithm
from roundtable_tui.session import events as e
from tests.support.records import Record, in_parts, mitigated


def test_a_fact_that_was_never_asked_for_is_reported_as_missing():
    session = mitigated().session
    before = deepcopy(session)
    comparison = compare_with_algorithm(session, load_algorithm("security_first_veto"))
    assert (comparison.verdict.outcome, comparison.verdict.next) == ("open", "review")
    assert comparison.changed
    assert comparison.upshot.endswith("a seat would have to sign off on a condition.")
    assert comparison.rows()[0][1:] == (
        "Recorded: democratic_majority",
        "Under security_first_veto",
    )
    condition = (
        "Ship a strict content security policy "
        "(Added for security. The rules do not require its sign-off.)"
    )
    assert ("Conditions", condition, "none") in comparison.rows()
    assert session == before


def test_the_same_algorithm_changes_nothing():
    session = mitigated().session
    comparison = compare_with_algorithm(session, session.algorithm)
    assert comparison.verdict == session.topic.verdict
    assert (comparison.changed, comparison.upshot) == (False, "The same decision.")


def test_neither_a_veto_nor_a_ruling_carries_over():
    record = Record("security_first_veto").ask().round("BAAA", concern="Injection")
    record.turn("exchange", "Alex", "", error="down", subject="c1/1")
    record.add(e.ExchangeLapsed(concern="c1")).judge()
    assert record.session.outcome == "halted"
    comparison = compare_with_algorithm(
        record.rule("B").session, load_algorithm("comprehensive_synthesis")
    )
    assert (comparison.old.outcome, comparison.new.outcome) == ("decided", "deferred")


def test_after_a_ruling_only_the_algorithms_that_judge_otherwise_differ():
    def differing(session):
        return {
            algorithm.name
            for algorithm in list_algorithms()
            if compare_with_algorithm(session, algorithm).changed
        }

    record = mitigated()
    before = differing(record.session)
    assert 0 < len(before) < len(list_algorithms())
    session = record.rule("B").session
    assert differing(session) == before
    upshot = compare_with_algorithm(session, session.algorithm).upshot
    assert upshot == "The same result as before your ruling."

    session = in_parts().rule("B", part=2).session
    assert not compare_with_algorithm(session, session.algorithm).changed


def test_an_algorithm_that_decides_as_you_did_does_not_differ():
    session = Record("consensus_first").ask().round("BAAA").rule("A").session
    assert not compare_with_algorithm(session, load_algorithm("democratic_majority")).changed


def test_an_earlier_topic_and_a_session_without_ballots_can_be_compared():
    session = mitigated().ask("And the queue?").session
    strict = load_algorithm("consensus_first")
    first_topic = compare_with_algorithm(session, strict, session.topics[0])
    assert first_topic.upshot == "It would need another vote."
    assert compare_with_algorithm(session, strict).upshot == "There is no ballot to judge."
    assert compare_with_algorithm(Record().session, strict).upshot == "There is no ballot to judge."
