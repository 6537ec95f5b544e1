import pytest

from roundtable_tui.consensus.facts import Policy

PANELS = ["Security", "data", "data science", "ux", "research_and_design"]


@pytest.mark.parametrize(
    ("trigger", "shown"),
    [
        (None, PANELS),
        ("Any_Panel", PANELS),
        ("security_panel", ["Security"]),
        ("architecture_or_data", ["data"]),
        ("ux_and_data", ["data", "ux"]),
        ("data_science_panel", ["data science"]),
        ("research_and_design", ["research_and_design"]),
    ],
)
def test_a_policy_is_shown_to_the_panels_that_its_trigger_names(trigger, shown):
    policy = Policy(id="p", rule="Keep it.", trigger=trigger)
    assert [panel for panel in PANELS if policy.is_shown_to(panel)] == shown
