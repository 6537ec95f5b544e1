"""Nothing is decided that a panel with a veto was not heard on, however it got that veto."""

import pytest

from roundtable_tui.config.algorithms.load import load_algorithm
from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.consensus.judge import judge
from tests.support.judging import make_concern, make_facts, parse_algorithm, summarize_verdict

LEGAL_DOWN = "security=A data=A ux=A legal=?"
# As in the README.
LEGAL_GATE = """
consensus_algorithm:
  name: legal_gate
  extends: democratic_majority
  weight_panel: {legal: 2}
  cross_domain:
    concerns:
      - {from: [legal], severity: medium, exchanges: 1, settled_by: acceptance, then: halt}
"""
LEGAL_IN_TIER_1 = (
    "extends: healthcare_compliance_first\npanel_priority: [[security, legal], [ux]]\n"
)


def with_row(row):
    return f"cross_domain: {{concerns: [{{{row}}}]}}"


def with_policy(keys):
    return f"policies: [{{id: gdpr, {keys}}}]"


@pytest.mark.parametrize(
    "text",
    [
        LEGAL_GATE,
        LEGAL_IN_TIER_1,
        with_row("from: Legal, severity: high, then: halt"),
        with_row("from: legal, then: document, required: true"),
        with_row("from: tier_1, then: halt") + "\npanel_priority: [legal, ux]",
        "panel_priority: [ux, [legal]]\nescalation: [{trigger: any_tier_2_concern, action: halt}]",
        "if_legal_objects: halt",
        "if_legal_objects: escalate",
        with_policy("rule: Ask first., trigger: legal_panel"),
        with_policy("rule: Ask first., trigger: ux_or_legal"),
        # The inherited veto still takes legal's medium concerns.
        LEGAL_IN_TIER_1 + with_row("from: legal, severity: high, required: false"),
        LEGAL_IN_TIER_1 + with_row("from: legal, violates: constraint, required: false"),
    ],
)
def test_a_veto_makes_its_panel_required(text):
    algorithm = parse_algorithm(text)
    verdict = judge(algorithm, make_facts(LEGAL_DOWN))
    assert summarize_verdict(verdict) == "escalated A"
    assert "legal must be heard" in verdict.reason
    assert judge(algorithm, make_facts(LEGAL_DOWN.replace("?", "-"))).outcome == "decided"


@pytest.mark.parametrize(
    "text",
    [
        LEGAL_GATE.replace("then: halt", "then: halt, required: false"),
        LEGAL_IN_TIER_1 + with_row("from: legal, then: halt, required: false"),
        with_row("from: legal, then: escalate"),
        with_row("then: halt"),
        with_policy("rule: Ask first., trigger: legal, required: false"),
        with_policy("rule: Ask first., trigger: legal, on_violation: escalate"),
        with_policy("rule: Ask first., trigger: any_panel"),
        with_policy("description: Try to ask., trigger: legal"),
    ],
)
def test_a_panel_that_opts_out_or_is_named_in_no_veto_may_be_silent(text):
    verdict = judge(parse_algorithm(text), make_facts(LEGAL_DOWN))
    assert summarize_verdict(verdict) == "decided A medium"


def test_opting_out_keeps_the_veto_and_leaves_the_rest_of_the_tier_required():
    algorithm = parse_algorithm(
        LEGAL_IN_TIER_1 + with_row("from: legal, exchanges: 0, then: halt, required: false")
    )
    objected = make_facts("security=A ux=A legal=A", concerns=[make_concern("legal")])
    assert judge(algorithm, objected).outcome == "halted"
    assert judge(algorithm, make_facts("security=? ux=A legal=A")).outcome == "escalated"


def test_a_veto_is_inherited_with_its_requirement(project):
    (project / "gate.yaml").write_text(LEGAL_GATE)
    algorithm = parse_algorithm("extends: ./gate.yaml")
    assert judge(algorithm, make_facts(LEGAL_DOWN)).outcome == "escalated"


def test_a_veto_whose_panel_is_not_seated_holds_nothing_back():
    assert judge(parse_algorithm(LEGAL_GATE), make_facts("data=A ux=A")).outcome == "decided"


@pytest.mark.parametrize(("key", "outcome"), [("", "escalated"), ("required: false", "decided")])
def test_a_constitutions_halting_policy_needs_its_only_panel(project, key, outcome):
    (project / "roundtable.yaml").write_text(
        f"constitution:\n  {with_policy(f'rule: Ask first., trigger: legal, {key}')}"
    )
    constitution = load_constitution()
    facts = make_facts(LEGAL_DOWN, policies=constitution.charter.policies)
    assert judge(constitution.algorithm(), facts).outcome == outcome


@pytest.mark.parametrize(
    ("security", "outcome"),
    [
        ("-??", "escalated"),
        ("A??", "escalated"),
        ("AA??", "escalated"),
        ("-A?", "decided"),
        ("BB?", "decided"),
    ],
)
def test_most_of_a_required_panels_seats_must_vote(security, outcome):
    facts = make_facts(f"security={security} data=A ux=A")
    assert judge(load_algorithm("security_first_veto"), facts).outcome == outcome


def test_a_carried_vote_has_not_seen_a_later_option():
    def judge_compromise(security, offered_from):
        rounds = ("security=A data=B ux=A product=B", f"security={security} data=C ux=C product=C")
        facts = make_facts(*rounds, offered_from={"C": offered_from})
        return summarize_verdict(judge(load_algorithm("security_first_veto"), facts))

    assert judge_compromise("?", offered_from=1) == "escalated C"
    assert judge_compromise("?", offered_from=0) == "decided C medium"
    assert judge_compromise("A", offered_from=1) == "decided C medium"
