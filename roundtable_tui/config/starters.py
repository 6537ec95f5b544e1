"""Commented files to start from: a constitution, or an algorithm."""

import json
from contextlib import suppress
from pathlib import Path
from string import Template

from roundtable_tui.config.paths import config_folder
from roundtable_tui.config.yaml.document import create_file
from roundtable_tui.errors import RoundtableError
from roundtable_tui.text import clean, one_line

CONSTITUTION_TEMPLATES = ("general", "security-critical", "startup", "healthcare")
_FOLDER = Path(__file__).with_name("templates")


def create_constitution_file(path: Path, template: str) -> None:
    name = path.resolve().parent.name or "My project"
    create_file(path, _editor_line("constitution") + _filled(template, name=name))


def create_algorithm_file(path: Path, name: str, extends: str) -> None:
    create_file(path, _editor_line("algorithm") + _filled("algorithm", name=name, extends=extends))


def _filled(template: str, **values: str) -> str:
    quoted = {k: json.dumps(one_line(clean(v)), ensure_ascii=False) for k, v in values.items()}
    return Template((_FOLDER / f"{template}.yaml").read_text("utf-8")).substitute(quoted)


def _editor_line(kind: str) -> str:
    """Points an editor at this copy's own schema. The file is as good without it."""
    from roundtable_tui.config.schemas import write_schemas

    with suppress(RoundtableError):
        schema = write_schemas(config_folder() / "schemas")[kind]
        return f"# yaml-language-server: $schema={schema.resolve().as_uri()}\n"
    return ""
