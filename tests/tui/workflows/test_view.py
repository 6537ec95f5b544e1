"""The lookup of a workflow's view."""

import pytest

from roundtable_tui.tui.workflows.view import WorkflowView, get_view
from roundtable_tui.workflows.registry import WORKFLOWS


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_every_registered_workflow_has_a_view(workflow):
    assert isinstance(get_view(workflow), WorkflowView)
