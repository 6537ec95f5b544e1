"""How the app shows each workflow.

A workflow's module here has the workflow's name, and exports a `WorkflowView` as `VIEW`.
"""
