"""An algorithm with every preset and `extends` resolved: the parameters that the judge reads."""

import unicodedata
from collections.abc import Iterable
from typing import Literal

from roundtable_tui.consensus.facts import Frozen, Policy, Severity
from roundtable_tui.consensus.threshold import Threshold

# `discuss` makes the round unresolved. `moderate` does too, and calls the moderator at once.
Action = Literal["halt", "escalate", "defer", "moderate", "discuss", "document"]
Reaction = Literal["consensus", "document", "discuss", "escalate", "halt"]
Agreement = Literal["if_all_panels_agree", "if_majority_panels_agree", "if_any_panel_disagrees"]


class WithinPanel(Frozen):
    """How seats make a panel's position."""

    threshold: Threshold = "majority"
    # A panel in which nothing reaches the threshold takes its plurality, at low confidence.
    plurality: bool = False
    abstainers: Literal["leave", "stay"] = "leave"
    ties: Literal["split", "first_seat"] = "split"


class ProjectLevel(Frozen):
    """How positions make a winner, and what follows when they do not."""

    threshold: Threshold = "majority"
    lead: str | None = None
    # The unresolved round in a row from which the moderator adds a compromise.
    moderate_from: int | None = None
    unresolved_rounds: int = 3
    otherwise: Literal["escalate", "defer"] = "escalate"


class ConcernRule(Frozen):
    """What becomes of the concerns that match. The defaults are the collaborative row."""

    # Whose concerns match. Empty means any panel's.
    panels: tuple[str, ...] = ()
    severity: Severity = "medium"
    up_to: Severity = "high"
    violates: Literal["constraint"] | None = None
    exchanges: int = 2
    settled_by: Literal["mitigation", "acceptance"] = "mitigation"
    then: Action = "escalate"
    # The absence of any of `panels` escalates.
    required: bool = False
    answered_by: str | None = None
    # An `if_PANEL_objects` row: where it matches, `Algorithm.agreement` is not tried.
    preempts: bool = False

    @staticmethod
    def for_policy(policy: Policy) -> "ConcernRule":
        """The row of a concern that violates the policy, under every algorithm."""
        return ConcernRule(
            severity="low", exchanges=1, settled_by="acceptance", then=policy.on_violation
        )


class Algorithm(Frozen):
    """The rules of decision. With only a name, it is a plain majority with collaborative rows."""

    name: str
    version: str = ""
    description: str = ""
    within_panel: WithinPanel = WithinPanel()
    project_level: ProjectLevel = ProjectLevel()
    weights: dict[str, float] = {}
    rows: tuple[ConcernRule, ...] = (ConcernRule(),)
    agreement: dict[Agreement, Reaction] = {}
    policies: tuple[Policy, ...] = ()
    # Each section's `logic:`, which is for the reader and is never executed.
    prose: dict[str, str] = {}
    # `file:line` of each panel name that a person typed, to point at a misspelling.
    places: dict[str, str] = {}
    # The source file in full.
    text: str = ""

    def weight(self, panel: str) -> float:
        name = find_name(panel, self.weights)
        return 1 if name is None else self.weights[name]

    def required_panels(self) -> tuple[str, ...]:
        """The lead, and the panels with a veto or a say over risk."""
        lead = [self.project_level.lead] if self.project_level.lead else []
        names = [panel for row in self.rows if row.required for panel in row.panels] + lead
        return tuple({normalize_name(name): name for name in names}.values())


def normalize_name(name: str) -> str:
    """Names compare without regard to case, or to the marks between their words."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(folded.replace("_", " ").replace("-", " ").split())


def find_name(name: str | None, names: Iterable[str]) -> str | None:
    """The one of `names` that `name` means, as it is spelt there."""
    if name is None:
        return None
    wanted = normalize_name(name)
    return next((known for known in names if normalize_name(known) == wanted), None)
