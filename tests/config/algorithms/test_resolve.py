import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roundtable_tui.config.algorithms.load import (
    load_algorithm,
)
from roundtable_tui.config.algorithms.schema import load_presets
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.judge import judge
from roundtable_tui.errors import InputError
from roundtable_tui.reports.text.diagram import describe_algorithm, render_decision_tree
from tests.config.algorithms.rules import rules_of
from tests.support.judging import make_concern, make_facts, parse_algorithm, summarize_verdict

AGREED = "security=A legal=A ux=A"
# The built-in algorithms, written with preset names. The first line has each section's rule,
# and every other line is an escalation entry: a trigger, an action and perhaps a timeout.
PRESET_FORMS = {
    "democratic_majority": """
        majority_with_minority_capture collaborative_resolution weighted_consensus
        unresolved_within_panel moderator_synthesizes_or_human_decides 1_round
        cross_domain_unresolved both_panels_present_tradeoffs_to_human 2_rounds
        3_unresolved_in_row human_review_required""",
    "security_first_veto": """standard_majority security_can_veto security_priority_with_escalation
        security_veto halt_and_require_human_override 0_rounds
        other_panel_disagreement resolve_collaboratively_or_moderator 2_rounds""",
    "product_centric_fast": """standard_majority constraints_first product_decision_with_input
        cannot_meet_product_constraint product_chooses_scope_or_timeline 1_round
        technical_security_critical escalate_to_human immediate""",
    "comprehensive_synthesis": """
        document_all_perspectives multi_perspective_synthesis decisions_deferred_or_multi_documented
        any_time never_escalate""",
    "majority_override_security": """
        standard_majority security_escalates_not_vetoes majority_with_escalation
        high_severity_security_concern escalate_to_human_for_risk_acceptance 1_round
        medium_severity_security_concern document_and_proceed_with_mitigation""",
    "healthcare_compliance_first": """standard_majority tiered_veto
        any_tier_1_concern immediate_halt_and_compliance_review""",
    "agile_risk_acceptance": """fast_consensus timeline_first_security_always
        timeline_product_conflict product_decides_scope
        security_concern security_decision_required""",
}


def judge_with(text, *rounds, **rest):
    """Judge the rounds with the algorithm in `text`, and summarize the verdict."""
    return summarize_verdict(judge(parse_algorithm(text), make_facts(*rounds, **rest)))


@pytest.mark.parametrize("name", PRESET_FORMS)
def test_the_preset_names_resolve_to_the_built_in_rules(name):
    rules, *rows = (line.split() for line in PRESET_FORMS[name].strip().splitlines())
    keys = ("within_panel", "cross_domain", "project_level")
    definition = {
        key: {"rule_name": rule, "logic": "…"} for key, rule in zip(keys, rules, strict=False)
    }
    definition["escalation"] = [
        dict(zip(("trigger", "action", "timeout"), row, strict=False)) for row in rows
    ]
    definition["panel_priority"] = ["security", "compliance", "data", "architecture", "ux"]
    text = json.dumps({"consensus_algorithm": definition})
    assert rules_of(parse_algorithm(text)) == rules_of(load_algorithm(name))


@pytest.mark.parametrize(
    ("trigger", "timeout", "exchanges"),
    [
        ("cross_domain_unresolved", "3_rounds", 3),
        ("cross_domain_unresolved", "null", 1),
        ("security_concern", "immediate", 0),
        ("security_veto", "2_rounds", 3),
        ("security_veto", "null", 1),
        ("any_tier_1_concern", "null", 0),
        ("any_tier_1_concern", "1 Round", 1),
    ],
)
def test_a_timeout_is_the_exchanges_allowed(trigger, timeout, exchanges):
    text = f"panel_priority: [a]\nescalation: [{{trigger: {trigger}, timeout: {timeout}}}]"
    assert parse_algorithm(text).rows[0].exchanges == exchanges


def test_a_timeout_moves_the_moderator_and_any_count_of_rounds_is_a_trigger():
    text = """escalation:
      - {trigger: unresolved_within_panel, timeout: 2_rounds}
      - {trigger: 4_unresolved_in_row, action: defer}"""
    steps = [judge_with(text, *["a=A b=B"] * rounds) for rounds in (2, 3, 4)]
    assert steps == ["open revote", "open moderate", "deferred"]


def test_never_escalate_defers_a_concern_too():
    text = "escalation: [{trigger: any_time, action: never_escalate}]"
    stuck = [make_concern("ux", "high", "objection objection")]
    assert judge_with(text, AGREED, concerns=stuck) == "deferred A"


def test_never_escalate_defers_an_inherited_objection(project):
    (project / "base.yaml").write_text("if_ux_objects: escalate")
    text = "extends: base.yaml\nescalation: [{trigger: any_time, action: never_escalate}]"
    assert judge_with(text, AGREED, concerns=[make_concern("ux")]) == "deferred A"


def test_extends_merges_mappings_and_puts_its_own_rows_first(project):
    (project / "base.yaml").write_text(
        "extends: expert_weighting\nwithin_panel: {threshold: 2/3}\n"
        "cross_domain: {concerns: [{from: legal, then: defer}]}"
    )
    algorithm = parse_algorithm("""consensus_algorithm:
      extends: base.yaml
      within_panel: {plurality: true}
      weight_panel: {legal: 2, Security: 3}
      cross_domain:
        concerns:
          - {from: [legal], severity: high, exchanges: 1, then: halt, required: true}""")
    assert algorithm.weights == {"security": 3, "architecture": 1.5, "data": 1.5, "legal": 2}
    assert (algorithm.within_panel.threshold, algorithm.within_panel.plurality) == ("2/3", True)
    assert [row.then for row in algorithm.rows] == ["halt", "defer", "escalate"]
    assert (
        summarize_verdict(judge(algorithm, make_facts("security=A data=A legal=?")))
        == "escalated A"
    )


def test_a_childs_trigger_tunes_the_inherited_row_and_never_hides_a_veto():
    text = (
        "extends: security_first_veto\nescalation: [{trigger: cross_domain_unresolved, timeout: 5}]"
    )
    rows = [(row.panels, row.exchanges, row.then) for row in parse_algorithm(text).rows]
    assert rows == [(("security",), 1, "halt"), ((), 5, "moderate")]


def test_a_childs_rule_replaces_its_parents():
    text = "extends: product_centric_fast\nproject_level: {rule: weighted_consensus}"
    assert parse_algorithm(text).project_level.lead is None
    text = "extends: security_first_veto\ncross_domain: {rule: multi_perspective_synthesis}"
    assert parse_algorithm(text).rows == ()


def test_a_missing_section_takes_the_default_and_own_rows_replace_it():
    assert rules_of(parse_algorithm("consensus_algorithm: {name: x}")) == rules_of(
        Algorithm(name="x")
    )
    text = "consensus_algorithm: {cross_domain: {concerns: [{from: legal}]}}"
    assert judge_with(text, AGREED, concerns=[make_concern("ux", "high")]) == "decided A high"


def test_tiers_are_nested_lists_or_pairs():
    def tiers(priority):
        text = f"panel_priority: {priority}\ncross_domain: {{rule: tiered_veto}}"
        return [row.panels for row in parse_algorithm(text).rows]

    assert tiers("[a, b, c]") == [("a", "b"), ("c",), ()]
    assert tiers("[[a], [b, c, d], [e]]") == [("a",), ("b", "c", "d"), ()]
    assert tiers("[[a]]") == [("a",), ()]


CONDITIONS = """
if_any_panel_disagrees: flag for discussion
if_majority_panels_agree: proceed with minority noted
if_all_panels_agree: consensus reached
if_security_objects: Stop the line
action_halt: stop the line
"""


@pytest.mark.parametrize(
    ("text", "ballots", "concerns", "expected"),
    [
        (CONDITIONS, AGREED, [], "decided A high"),
        (CONDITIONS, "security=B a=A b=A", [], "decided A medium"),
        (CONDITIONS, "security=B a=A", [], "open revote"),
        (CONDITIONS, AGREED, [make_concern("security", "medium", "mitigation+")], "halted A"),
        (CONDITIONS, AGREED, [make_concern("security", "low")], "decided A high"),
        (CONDITIONS, "security=? a=A b=A", [], "escalated A"),
        ("if_any_panel_disagrees: discuss", "a=A b=A c=B", [], "open revote A"),
        ("if_any_panel_disagrees: document", "a=A b=B", [], "deferred"),
        ("if_any_panel_disagrees: consensus", "a=A b=B", [], "open revote"),
        ("if_any_panel_disagrees: requires human override", "a=A b=B", [], "halted"),
        ("if_all_panels_agree: escalate", AGREED, [], "escalated A"),
        ("if_ux_objects: discuss", AGREED, [make_concern("ux")], "open revote A"),
        (
            "if_all_panels_agree: halt\nif_ux_objects: escalate",
            AGREED,
            [make_concern("ux")],
            "escalated A",
        ),
    ],
)
def test_if_keys_decide_the_outcome(text, ballots, concerns, expected):
    assert judge_with(text, ballots, concerns=concerns) == expected


def test_discussion_that_stays_unresolved_is_escalated_to_the_user():
    assert judge_with("if_any_panel_disagrees: discuss", *["a=A b=A c=B"] * 3) == "escalated A"


def test_policies_stand_inside_or_beside_the_algorithm():
    algorithm = parse_algorithm("""
consensus_algorithm:
  policy: [{name: Small steps, description: Ship often., applies_to: all_panels}]
policies: [{id: sla, trigger: ux_and_data, rule: Be quick., on_violation: Defer}]""")
    assert [(policy.id, policy.on_violation) for policy in algorithm.policies] == [
        ("Small steps", "halt"),
        ("sla", "defer"),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("withn_panel: {}", "Did you mean 'within_panel'"),
        ("within_panel: {rule_name: standard_majorty}", "Did you mean 'standard_majority'"),
        ("within_panel: {threshold: majorty}", "Did you mean 'majority'"),
        ("within_panel: {threshold: 120%}", "not a threshold"),
        ("within_panel: {threshold: 1/0}", "not a threshold"),
        ("escalation: [{trigger: security_vetoo}]", "Did you mean 'security_veto'"),
        ("escalation: [{trigger: security_veto, action: hault}]", "Did you mean 'halt'"),
        ("escalation: [{trigger: security_veto, timeout: 2_days}]", "not a timeout"),
        ("escalation: [{trigger: any_time, action: halt}]", "no winner to halt"),
        ("cross_domain: {concerns: [{form: [a]}]}", "Did you mean 'from'"),
        ("cross_domain: {concerns: [{then: escalat}]}", "Did you mean 'escalate'"),
        ("cross_domain: {concerns: [{required: true}]}", "needs panels"),
        ("cross_domain: {rule: tiered_veto}", "panel_priority"),
        ("if_all_panels_agre: halt", "Did you mean 'if_all_panels_agree'"),
        ("if_legal_object: halt", "Did you mean 'if_legal_objects'"),
        ("if_legal_objects: requires human overide", "Did you mean 'requires human override'"),
        ("weight_panel: {ux: -1}", "greater than or equal to 0"),
        ("weight_panel: {ux: nan}", "finite"),
        ("policies: [{id: x}]", "needs a 'rule'"),
        ("extends: democratic_majorty", "Did you mean 'democratic_majority'"),
        (f"panel_priority: [{'a,' * 300}]", "at most 256"),
        ("name: ../x", "cannot be a name"),
    ],
)
def test_a_mistake_gets_its_file_line_and_nearest_name(line, message):
    with pytest.raises(InputError, match=rf"^mine\.yaml:3: .*{message}"):
        parse_algorithm(f"consensus_algorithm:\n  version: 1.0\n  {line}\n")


def usual_or_odd(*usual):
    """Draw one of the usual values or, one time in six, a value of the wrong kind."""
    odd = st.sampled_from([None, "", [], {}, -1, 1.5, True, "tier_9", "日本" * 50, [[]], {"a": {}}])
    return st.integers(0, 5).flatmap(lambda die: odd if die == 5 else st.sampled_from(usual))


def any_subset_of(**keys):
    """Draw a dict that has some of these keys."""
    return st.fixed_dictionaries({}, optional=keys)


definitions = any_subset_of(
    extends=usual_or_odd("security_first_veto", "healthcare_compliance_first"),
    within_panel=any_subset_of(
        rule=usual_or_odd(*load_presets()["within_panel"]), threshold=usual_or_odd("any", 2, "2/3")
    ),
    project_level=any_subset_of(
        rule=usual_or_odd(*load_presets()["project_level"]), lead=usual_or_odd("ux")
    ),
    cross_domain=any_subset_of(
        rule=usual_or_odd(*load_presets()["cross_domain"]),
        concerns=st.lists(
            any_subset_of(exchanges=usual_or_odd(0, 1), **{"from": usual_or_odd("tier_1")}),
            max_size=2,
        ),
    ),
    escalation=st.lists(
        st.fixed_dictionaries(
            {"trigger": usual_or_odd(*load_presets()["triggers"])},
            optional={
                "action": usual_or_odd(*load_presets()["actions"]),
                "timeout": usual_or_odd("1_round"),
            },
        ),
        max_size=2,
    ),
    panel_priority=usual_or_odd(["a", "b"], [["ux"], []]),
    weight_panel=any_subset_of(ux=usual_or_odd(0, 2)),
    if_ux_objects=usual_or_odd(*load_presets()["phrases"]),
    if_any_panel_disagrees=usual_or_odd(*load_presets()["phrases"]),
)


@settings(max_examples=200)
@given(definitions)
def test_whatever_loads_can_be_judged_and_drawn(definition):
    with contextlib.suppress(InputError):
        algorithm = parse_algorithm(json.dumps(definition))
        assert judge(
            algorithm, make_facts("ux=AB a=A", "ux=AA a=?", concerns=[make_concern("ux")])
        ).trace
        assert describe_algorithm(algorithm)
        assert render_decision_tree(algorithm)
