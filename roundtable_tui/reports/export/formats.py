"""The one way out for a session, for the command line and the app alike."""

from collections.abc import Iterable
from pathlib import Path

from roundtable_tui.config.yaml.document import write_file
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.session.events import StreamDelta
from roundtable_tui.session.state import Session
from roundtable_tui.text import clean

# Each format, and how the name of its file ends.
FORMATS = {"markdown": ".md", "adr": ".adr.md", "html": ".html", "json": ".json"}


def render_export(
    id: str,
    session: Session,
    format: str,
    pieces: Iterable[StreamDelta] = (),
    topic: int | None = None,
) -> str:
    """The session as a document. Only JSON takes `pieces`, and only an ADR takes a `topic`."""
    match format:
        case "markdown":
            from roundtable_tui.reports.export.markdown import render_transcript

            return render_transcript(id, session)
        case "adr":
            from roundtable_tui.reports.export.adr import decision_record

            return decision_record(id, session, topic)
        case "html":
            from roundtable_tui.reports.export.html import page

            return page(id, session)
        case "json":
            from roundtable_tui.reports.export.archive import render_archive

            return render_archive(id, session, pieces)
    raise InputError(f"There is no format '{clean(format)}'. {suggest_name(format, FORMATS)}")


def format_for_path(path: Path) -> str | None:
    """The format that a file's name asks for."""
    named = [format for format, end in FORMATS.items() if path.name.lower().endswith(end)]
    return named[-1] if named else None


def write_export(document: str, id: str, format: str, path: Path) -> Path:
    """Write an export, and say where. In a folder, it is named after the session."""
    if path.is_dir():
        path /= f"roundtable-{id}{FORMATS[format]}"
    if path.exists() and not path.is_file():
        # To replace a device or a pipe would destroy it.
        raise InputError(f"{path} is not a file. Name one, or use standard output.")
    write_file(path, document.encode())
    return path
