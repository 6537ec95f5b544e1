"""The warnings that a new session starts with."""

import pytest

from roundtable_tui.config.settings import Settings
from roundtable_tui.setup.run_options import RunOptions
from roundtable_tui.setup.session_setup import start_events


@pytest.mark.parametrize(
    ("encoding", "name", "warnings"),
    [
        ("utf-16", "Usługa zamówień", []),
        ("cp1250", "Usługa zamówień", ["Read as Windows-1250"]),
        ("cp1252", "Größe und Qualität", ["Read as Windows-1252"]),
    ],
)
def test_a_constitution_in_a_code_page_is_read_with_a_warning(project, encoding, name, warnings):
    (project / "roundtable.yaml").write_bytes(f"constitution:\n  name: {name}\n".encode(encoding))
    start, *notes = start_events(RunOptions(), Settings(model="lab/m"))
    assert start.table.name == name
    assert [note.text[:20] for note in notes if note.text.endswith("roundtable.yaml")] == warnings
