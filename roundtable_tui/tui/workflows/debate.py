"""The debate's view. It uses every default, and has no pane because the tally shows its options."""

from roundtable_tui.tui.workflows.view import WorkflowView

VIEW = WorkflowView()
