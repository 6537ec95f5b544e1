"""The quorum: one task goes to several seats, and replies that agree are counted together."""

from roundtable_tui.session.traits import Traits
from roundtable_tui.workflows.quorum.steps import next_steps
from roundtable_tui.workflows.spec import WorkflowSpec

SPEC = WorkflowSpec(
    summary="Several seats answer, and must agree",
    traits=Traits(groups_replies=True, may_skip_seats=True),
    decide=next_steps,
)
