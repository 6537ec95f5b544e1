"""What the person asks for when a session starts."""

from dataclasses import dataclass
from pathlib import Path

from roundtable_tui.config.settings import Settings
from roundtable_tui.session.traits import DEFAULT_WORKFLOW


@dataclass(frozen=True)
class RunOptions:
    """How a new session is set up. What is left out comes from the settings and constitution."""

    workflow: str = DEFAULT_WORKFLOW
    model: str | None = None
    algorithm: str | None = None
    constitution: Path | None = None
    budget: float | None = None
    no_recall: bool = False
    # For every workflow but the debate, whose seats are the constitution's.
    seats: tuple[str, ...] = ()

    implementer: str | None = None
    check: str | None = None
    yes: bool = False
    cycles: int = 1

    strategy: str | None = None
    synthesize: bool = False
    judge: str | None = None
    similarity: float | None = None
    cost_mode: bool = False
    prefer: str | None = None
    escalate: bool = False

    def apply_to(self, settings: Settings) -> Settings:
        model, recall = self.model or settings.model, settings.recall and not self.no_recall
        return settings.model_copy(update={"model": model, "recall": recall})


@dataclass(frozen=True)
class Question:
    """A message from the person. Options count only where it opens a topic."""

    text: str = ""
    files: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
