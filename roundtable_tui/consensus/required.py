"""Work out which panels must be heard before anything is decided."""

from collections.abc import Iterable

from roundtable_tui.consensus.algorithm import Algorithm, find_name, normalize_name
from roundtable_tui.consensus.facts import Policy


def find_required_panels(
    algorithm: Algorithm, policies: Iterable[Policy], panels: Iterable[str]
) -> list[str]:
    """Return the seated panels that lead, are marked `required`, or are named in a veto."""
    names = [*algorithm.required_panels(), *_panels_in_halting_rules(algorithm)]
    halting = _halting_policies(algorithm, policies)
    return [
        panel
        for panel in panels
        if find_name(panel, names) or any(policy.is_shown_to(panel) for policy in halting)
    ]


def warn_of_unseated_vetoes(
    algorithm: Algorithm, policies: Iterable[Policy], panels: Iterable[str]
) -> list[str]:
    """Return a warning for each panel that could halt a decision, but has no seat."""
    seated = list(panels)
    sources: dict[str, str] = {}
    for name in _panels_in_halting_rules(algorithm):
        if not find_name(name, seated):
            sources.setdefault(normalize_name(name), algorithm.name)
    for policy in _halting_policies(algorithm, policies):
        shown_to = [normalize_name(panel) for panel in seated if policy.is_shown_to(panel)]
        for name in policy.panels():
            # A trigger's "and" may be part of one panel's name.
            if not any(f" {name} " in f" {panel} " for panel in shown_to):
                sources.setdefault(name, f"The policy {policy.id}")
    return [
        f"{source} gives {name} a veto, but no {name} panel is seated, so nobody can raise it."
        for name, source in sources.items()
    ]


def _panels_in_halting_rules(algorithm: Algorithm) -> list[str]:
    rules = [rule for rule in algorithm.rows if rule.then == "halt" and not rule.optional]
    return [panel for rule in rules for panel in rule.panels]


def _halting_policies(algorithm: Algorithm, policies: Iterable[Policy]) -> list[Policy]:
    """Return the binding policies that halt, and whose trigger names panels."""
    return [
        policy
        for policy in (*policies, *algorithm.policies)
        if policy.rule and policy.on_violation == "halt" and policy.required and policy.panels()
    ]
