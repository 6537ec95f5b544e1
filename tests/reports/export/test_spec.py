from roundtable_tui.config.algorithms.load import load_algorithm
from roundtable_tui.reports.export.spec import render_living_spec
from roundtable_tui.session import events as e
from tests.support.records import START, Record, in_parts, mitigated

VETO = load_algorithm("security_first_veto")


def sections_by_title(document):
    return {part.split("\n")[0]: part for part in document.split("\n## ")}


def test_the_spec_lists_decisions_conditions_dissent_overrides_and_open_questions():
    ruled = Record(at=START + 99).ask("Which queue?", ["SQS", "Kafka"]).round("AABB")
    ruled.rule("B", "We run it already").ask("Which font?").round("AAB-")
    document = render_living_spec("Shop", {"one": mitigated().session, "two": ruled.session})
    sections = sections_by_title(document)
    assert "2 decisions and 1 open question, from 2 sessions." in document
    for expected in (
        "A · localStorage",
        "strict content security",
        "Sam (security) backs B",
        "Kafka",
    ):
        assert expected in sections["Decisions"]
    assert "We run it already (session two)" in sections["Overrides"]
    assert "Which font?" in sections["Open questions"]
    assert "Pat: 401" in sections["Open questions"]


def test_a_fork_repeats_nothing_and_a_reopened_decision_is_open():
    forked = {"a": mitigated().session, "b": mitigated().session}
    assert "1 decision and" in render_living_spec("Shop", forked)
    reopened = mitigated().add(e.TopicReopened()).session
    assert "0 decisions and 1 open" in render_living_spec("Shop", {"a": reopened})


def test_a_fork_from_before_the_write_up_is_the_same_decision():
    sessions = {"a": mitigated().session, "b": mitigated().write_up("Keep them.").session}
    document = render_living_spec("Shop", sessions)
    assert "1 decision and" in document
    assert "Keep them." in document


def test_a_ruling_on_one_part_is_an_override():
    session = in_parts(("AAAA", "AB..", "BBBB")).rule("B", "Simple", part=2).session
    sections = sections_by_title(render_living_spec("Shop", {"a": session}))
    assert (
        "**Event delivery, part 2:** The session's owner chose B: Simple" in sections["Overrides"]
    )
    assert "Part 2: Alex, Pat" in sections["Decisions"]


def test_a_change_of_algorithm_sets_old_and_new_side_by_side():
    record = Record().ask("Which font?").round()
    record.ask().round("BAAA", concern="Injection").mitigate("Add a CSP")
    sessions = {"a": record.session}
    assert "Nothing is affected" in render_living_spec("Shop", sessions, highlight=True)
    for_project = render_living_spec("Shop", sessions, highlight=True, project_algorithm=VETO)
    record.add(e.AlgorithmSwitched(algorithm=VETO))
    assert render_living_spec("Shop", sessions, highlight=True) == for_project
    affected = sections_by_title(for_project)["Affected by a change of algorithm"]
    assert "1 of 2 results would change" in affected
    assert "| Recorded: democratic_majority | Under security_first_veto |" in affected
    upshot = "**Changed.** It would not be decided yet: a seat would have to sign off"
    assert affected.index(upshot) < affected.index("Which font?")
    assert "Affected" not in render_living_spec("Shop", sessions)
