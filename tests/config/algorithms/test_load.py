import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roundtable_tui.config.algorithms.load import (
    check_roster,
    embedded_algorithm,
    installed_folder,
    list_algorithms,
    load_algorithm,
)
from roundtable_tui.config.algorithms.schema import presets
from roundtable_tui.config.yaml.document import parse_document
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.judge import judge
from roundtable_tui.errors import InputError
from roundtable_tui.reports.text.diagram import describe_algorithm, render_decision_tree
from tests.support.judging import make_concern, make_facts, parse_algorithm, summarize_verdict

AGREED = "security=A legal=A ux=A"
# The built-in algorithms in the long names: three rules, then the escalation rows.
LONG_FORMS = {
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


def rules(algorithm):
    return algorithm.model_dump(include={"within_panel", "project_level", "rows", "weights"})


def result(text, *rounds, **rest):
    return summarize_verdict(judge(parse_algorithm(text), make_facts(*rounds, **rest)))


def test_nine_are_built_in_and_each_survives_json():
    algorithms = list_algorithms()
    assert (len(algorithms), algorithms[0].name) == (9, "democratic_majority")
    for algorithm in algorithms:
        assert Algorithm.model_validate_json(algorithm.model_dump_json()) == algorithm
        assert rules(parse_algorithm(algorithm.text)) == rules(algorithm)


@pytest.mark.parametrize("name", LONG_FORMS)
def test_the_long_names_come_to_the_built_in_rules(name):
    sections, *rows = (line.split() for line in LONG_FORMS[name].strip().splitlines())
    keys = ("within_panel", "cross_domain", "project_level")
    definition = {k: {"rule_name": r, "logic": "…"} for k, r in zip(keys, sections, strict=False)}
    definition["escalation"] = [
        dict(zip(("trigger", "action", "timeout"), row, strict=False)) for row in rows
    ]
    definition["panel_priority"] = ["security", "compliance", "data", "architecture", "ux"]
    text = json.dumps({"consensus_algorithm": definition})
    assert rules(parse_algorithm(text)) == rules(load_algorithm(name))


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
    steps = [result(text, *["a=A b=B"] * rounds) for rounds in (2, 3, 4)]
    assert steps == ["open revote", "open moderate", "deferred"]


def test_never_escalate_defers_a_concern_too():
    text = "escalation: [{trigger: any_time, action: never_escalate}]"
    stuck = [make_concern("ux", "high", "objection objection")]
    assert result(text, AGREED, concerns=stuck) == "deferred A"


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
    assert rules(parse_algorithm("consensus_algorithm: {name: x}")) == rules(Algorithm(name="x"))
    text = "consensus_algorithm: {cross_domain: {concerns: [{from: legal}]}}"
    assert result(text, AGREED, concerns=[make_concern("ux", "high")]) == "decided A high"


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
    ("text", "ballots", "raised", "expected"),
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
def test_conditions(text, ballots, raised, expected):
    assert result(text, ballots, concerns=raised) == expected


def test_discussion_reaches_the_person():
    assert result("if_any_panel_disagrees: discuss", *["a=A b=A c=B"] * 3) == "escalated A"


def test_policies_stand_inside_or_beside_the_algorithm():
    algorithm = parse_algorithm("""
consensus_algorithm:
  policy: [{name: Small steps, description: Ship often., applies_to: all_panels}]
policies: [{id: sla, trigger: ux_and_data, rule: Be quick., on_violation: Defer}]""")
    assert [(p.id, p.on_violation) for p in algorithm.policies] == [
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


def test_a_cycle_is_refused(project):
    (project / "a.yaml").write_text("extends: b.yaml")
    (project / "b.yaml").write_text("name: b\nextends: a")
    with pytest.raises(InputError, match=r"b\.yaml:2: .*cycle: a -> b -> a"):
        load_algorithm("a.yaml")


def test_a_name_or_a_file_is_found(project):
    (project / "rules").mkdir()
    (project / "rules" / "ours.yaml").write_text("weight_panel: {ux: 2}")
    assert load_algorithm("Security-First-Veto").name == "security_first_veto"
    assert load_algorithm("ours.yaml", base=project / "rules").name == "ours"
    with pytest.raises(InputError, match="no algorithm file"):
        load_algorithm("ours.yaml")


def test_a_stray_installed_file_neither_shadows_nor_hides_the_others():
    installed_folder().mkdir()
    (installed_folder() / "democratic_majority.yaml").write_text("weight_panel: {ux: 9}")
    (installed_folder() / "broken.yaml").write_text("[")
    assert load_algorithm("democratic_majority").weights == {}
    assert len(list_algorithms()) == 9


def test_an_algorithm_inside_a_larger_file():
    text = "a: consensus_first\nb: {extends: consensus_first, weight_panel: {ux: 2}}\nc: consensus"
    document = parse_document(text, "big.yaml")
    inline = embedded_algorithm(document, ("b",))
    assert embedded_algorithm(document, ("a",)).name == "consensus_first"
    assert (inline.weights, rules(parse_algorithm(inline.text))) == ({"ux": 2}, rules(inline))
    with pytest.raises(InputError, match=r"big\.yaml:3: unknown algorithm"):
        embedded_algorithm(document, ("c",))


def test_a_name_alone_inside_a_larger_file_means_that_algorithm():
    document = parse_document("a: {name: security_first_veto, version: 1.0}", "big.yaml")
    assert embedded_algorithm(document, ("a",)) == load_algorithm("security_first_veto")


def test_a_roster_is_checked_for_misspelt_and_missing_panels():
    with pytest.raises(InputError, match=r"mine\.yaml:3: .*'securty'\. Did you mean 'Security'"):
        check_roster(parse_algorithm("weight_panel:\n  ux: 2\n  securty: 2"), ["Security", "ux"])
    with pytest.raises(InputError, match="needs a product panel, which leads"):
        check_roster(load_algorithm("product_centric_fast"), ["security"])
    with pytest.raises(InputError, match=r"mine\.yaml:2: .*'dta'\. Did you mean 'data'"):
        check_roster(
            parse_algorithm("policy:\n- {id: x, rule: y, trigger: ux_or_dta}"), ["data", "ux"]
        )
    check_roster(parse_algorithm("weight_panel: {team1: 2, team2: 2, legal: 3}"), ["team1", "ux"])
    check_roster(load_algorithm("expert_weighting"), ["datas"])


def either(*usual):
    odd = st.sampled_from([None, "", [], {}, -1, 1.5, True, "tier_9", "日本" * 50, [[]], {"a": {}}])
    return st.integers(0, 5).flatmap(lambda die: odd if die == 5 else st.sampled_from(usual))


def some(**keys):
    return st.fixed_dictionaries({}, optional=keys)


definitions = some(
    extends=either("security_first_veto", "healthcare_compliance_first"),
    within_panel=some(rule=either(*presets()["within_panel"]), threshold=either("any", 2, "2/3")),
    project_level=some(rule=either(*presets()["project_level"]), lead=either("ux")),
    cross_domain=some(
        rule=either(*presets()["cross_domain"]),
        concerns=st.lists(some(exchanges=either(0, 1), **{"from": either("tier_1")}), max_size=2),
    ),
    escalation=st.lists(
        st.fixed_dictionaries(
            {"trigger": either(*presets()["triggers"])},
            optional={"action": either(*presets()["actions"]), "timeout": either("1_round")},
        ),
        max_size=2,
    ),
    panel_priority=either(["a", "b"], [["ux"], []]),
    weight_panel=some(ux=either(0, 2)),
    if_ux_objects=either(*presets()["phrases"]),
    if_any_panel_disagrees=either(*presets()["phrases"]),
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
