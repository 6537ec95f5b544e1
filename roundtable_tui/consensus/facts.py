"""What the seats reported and the person ruled: everything that a verdict may depend on."""

import re
from typing import Literal, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

ABSTAIN = "abstain"

Severity = Literal["low", "medium", "high"]
SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high")
Response = Literal["mitigation", "objection", "compromise"]


class Frozen(BaseModel):
    """A value that never changes. Its validator is built on first use, to keep start-up short."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Constraint(Frozen):
    """A limit on every option, such as a deadline."""

    name: str
    value: str = ""
    enforced_by: str | None = None


class Policy(Frozen):
    """A rule that outranks votes and vetoes. Without a `rule` it is only guidance."""

    id: str = Field(validation_alias=AliasChoices("id", "name"), min_length=1)
    trigger: str | None = None
    rule: str | None = None
    description: str | None = None
    on_violation: Literal["halt", "escalate", "defer", "moderate", "document"] = "halt"
    applies_to: str | None = None
    enforced_by: str | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.rule or self.description):
            raise ValueError(f"the policy '{self.id}' needs a 'rule', or a 'description'.")
        return self

    def panels(self) -> list[str]:
        """The panels that the trigger, such as `architecture_or_data`, names. Empty means all."""
        names = _panels_in(self.trigger or "")
        return [] if names in (["any"], ["all"]) else names

    def is_shown_to(self, panel: str) -> bool:
        return not self.panels() or set(_panels_in(panel)) <= set(self.panels())


def _panels_in(phrase: str) -> list[str]:
    parts = re.split(r" or | and |,", re.sub(r"[\s_-]+", " ", phrase.casefold()))
    return [re.sub(r" panels?$", "", part.strip()) for part in parts if part.strip()]


class Exchange(Frozen):
    """One answer to a concern, and the raiser's review of it."""

    response: Response
    text: str = ""
    seat: str | None = None
    accepted: bool | None = None
    review: str = ""
    review_unanswered: bool = False


class Concern(Frozen):
    """A risk that one seat sees in one option."""

    id: str
    panel: str
    option: str
    severity: Severity
    text: str = ""
    seat: str | None = None
    violates: str | None = None
    exchanges: tuple[Exchange, ...] = ()
    # The first of `Facts.rounds`, from 0, in which it stood.
    since: int = 0
    # It has halted the topic. A veto outlives the algorithm that granted it.
    vetoed: bool = False


class Ruling(Frozen):
    """The person's choice, which outranks everything else."""

    option: str
    reason: str = ""


class Facts(Frozen):
    """One topic, as the judge sees it."""

    # Each panel's seats. A seat's name is unique across panels.
    panels: dict[str, tuple[str, ...]]
    # Each option's title, by id.
    options: dict[str, str]
    # Each round since the person's last input: seat -> option id or ABSTAIN. Silence is left out.
    rounds: tuple[dict[str, str], ...]
    # The first of `rounds` that counts towards "unresolved in a row".
    counted_from: int = 0
    concerns: tuple[Concern, ...] = ()
    policies: tuple[Policy, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    ruling: Ruling | None = None

    def signals(self) -> dict[str, str]:
        """Each seat's latest vote. A seat that is left out is absent."""
        return {seat: vote for ballots in self.rounds for seat, vote in ballots.items()}
