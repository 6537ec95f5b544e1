"""The loop's view: a quorum's, with wording for its iterations and its check."""

from dataclasses import replace

from roundtable_tui.tui.workflows import quorum

VIEW = replace(
    quorum.VIEW,
    placeholder="Say what should make the check pass",
    cycles_hint="the most iterations",
    default_cycles=5,
)
