"""Export a session as Markdown, HTML, JSON, an ADR or a spec."""
