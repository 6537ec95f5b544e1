"""`roundtable init`: write a starter constitution."""

from pathlib import Path

import click

from roundtable_tui.config.constitution.load import CONSTITUTION_FILE_NAME, load_constitution
from roundtable_tui.config.starters import CONSTITUTION_TEMPLATES, create_constitution_file


@click.command("init")
@click.option(
    "--template",
    "-t",
    type=click.Choice(CONSTITUTION_TEMPLATES, case_sensitive=False),
    default=CONSTITUTION_TEMPLATES[0],
    show_default=True,
    help="The panels, algorithm and policies to start from.",
)
def command(template: str) -> None:
    """Write a commented roundtable.yaml in this folder.

    It never overwrites one.

    \b
    Examples:
      roundtable init
      roundtable init --template security-critical
    """
    path = Path(CONSTITUTION_FILE_NAME)
    create_constitution_file(path, template)
    constitution = load_constitution(path)
    click.echo(f"Wrote {path} from the {template} template.")
    click.echo(f"Panels: {', '.join(constitution.panels)}")
    click.echo(f"Algorithm: {constitution.algorithm().name}")
    click.echo('Edit it, then ask: roundtable "Your design question"')
