"""`roundtable algorithm`: list, show, write, test, tune and share consensus algorithms."""

from collections.abc import Iterable
from pathlib import Path

import click
from rich.table import Table

from roundtable_tui.cli.algorithms.cases import score_on_cases
from roundtable_tui.cli.algorithms.scenarios import (
    load_rules,
    locate_scenario,
    print_runs,
    run_scenarios,
)
from roundtable_tui.cli.output import make_console, print_json
from roundtable_tui.config.algorithms import sharing
from roundtable_tui.config.algorithms.load import DEFAULT_ALGORITHM, installed_files, load_algorithm
from roundtable_tui.config.constitution.load import CONSTITUTION_FILE_NAME
from roundtable_tui.config.settings import load_settings
from roundtable_tui.config.starters import create_algorithm_file, install_schema
from roundtable_tui.consensus.algorithm import Algorithm, find_name
from roundtable_tui.errors import InputError
from roundtable_tui.reports.text.diagram import describe_algorithm, render_decision_tree
from roundtable_tui.text import clean, one_line

_HEADINGS_NOT_IN_TREE = ("Policies", "Prose")
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_cases_option = click.option(
    "--cases",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help='Known answers, a line each: {"votes": {"PANEL": "A"}, "truth": "A"}.',
)


@click.group("algorithm")
def command() -> None:
    """See, write, test, tune and share the rules of decision.

    To use one, give its name to --algorithm, or to `roundtable config set-algorithm`.

    \b
    Examples:
      roundtable algorithm list
      roundtable algorithm show security_first_veto --visualize
      roundtable algorithm new legal_gate
      roundtable algorithm test legal_gate.yaml --scenario scenarios/
    """


@command.command("list")
@_json_option
def list_algorithms(as_json: bool) -> None:
    """List the built-in and installed algorithms.

    \b
    Example:
      roundtable algorithm list --json
    """
    _print_listings(sharing.local_listings(), as_json=as_json)
    for name in installed_files():
        try:
            load_algorithm(name)
        except InputError as error:
            click.echo(f"Left out: {clean(str(error))}", err=True)


@command.command("show")
@click.argument("name", metavar="NAME|FILE")
@click.option("--visualize", is_flag=True, help="Draw its decision tree.")
@click.option("--source", is_flag=True, help="Print its file.")
def show_algorithm(name: str, visualize: bool, source: bool) -> None:
    """Say what an algorithm does.

    The words and the tree come from the rules that run, not from the file's prose.

    \b
    Examples:
      roundtable algorithm show healthcare_compliance_first
      roundtable algorithm show ./legal_gate.yaml --visualize
    """
    algorithm = load_algorithm(name)
    if source:
        click.echo(algorithm.text.rstrip("\n"))
        return
    _print_algorithm(algorithm, as_tree=visualize)
    if origin := sharing.read_origin(name):
        _print_origin(origin)
        if sharing.is_edited(name):
            click.echo("It has been edited since it was installed.")


@command.command("new")
@click.argument("name")
@click.option(
    "--extends",
    default=DEFAULT_ALGORITHM,
    show_default=True,
    metavar="NAME|FILE",
    help="The algorithm to start from.",
)
def create_algorithm(name: str, extends: str) -> None:
    """Write a commented NAME.yaml in this folder.

    \b
    Example:
      roundtable algorithm new legal_gate --extends security_first_veto
    """
    stem = sharing.file_stem_for(name.removesuffix(".yaml"))
    if find_name(stem, installed_files()):
        raise InputError(f"'{stem}' is already installed. Choose another name.")
    load_algorithm(extends)
    path = Path(f"{stem}.yaml")
    create_algorithm_file(path, stem, extends)
    click.echo(f"Wrote {path}.")
    if schema := install_schema("algorithm"):
        click.echo(f"A schema for your editor: {schema}")
    click.echo("Edit it, then:")
    click.echo(f"  roundtable algorithm show {path} --visualize")
    click.echo(f"  roundtable algorithm test {path} --scenario examples --against {extends}")
    click.echo(f"  roundtable config set-algorithm {path}")


@command.command("test")
@click.argument("name", metavar="NAME|FILE")
@click.option(
    "--scenario",
    type=click.Path(path_type=Path),
    help="A file of ballots, a folder of them, an example's name, or `examples` for all.",
)
@_cases_option
@click.option("--against", metavar="NAME|FILE", help="Another algorithm, to compare with.")
@click.option("--json", "as_json", is_flag=True, help="Print the result; for a folder, an array.")
def test_algorithm(
    name: str, scenario: Path | None, cases: Path | None, against: str | None, as_json: bool
) -> None:
    """Judge written ballots, with no model.

    Exits 1 where a scenario's `expect` is not met. With --cases, it counts the right decisions.

    \b
    Examples:
      roundtable algorithm test security_first_veto --scenario security_objects.json
      roundtable algorithm test ours.yaml --scenario cases/ --against old.yaml
      roundtable algorithm test tuned.yaml --cases answers.jsonl
    """
    if (scenario is None) == (cases is None):
        raise click.UsageError("Give either --scenario or --cases.")
    algorithm = load_rules(name)
    other = load_rules(against) if against else None
    if cases:
        score_on_cases(algorithm, other, cases, as_json=as_json)
    elif scenario:
        _test_scenarios(algorithm, other, locate_scenario(scenario), as_json=as_json)


@command.command("tune")
@click.argument("name", metavar="[NAME|FILE]", required=False)
@click.option(
    "--output",
    "-o",
    required=True,
    metavar="FILE",
    type=click.Path(path_type=Path, dir_okay=False),
    help="The algorithm to write.",
)
@_cases_option
@click.option("--all", "all_projects", is_flag=True, help="Learn from every project's sessions.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@_json_option
def tune(
    name: str | None,
    output: Path,
    cases: Path | None,
    all_projects: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Learn each panel's weight from known answers.

    It learns from this project's outcomes and rulings, or from --cases, with no model. The file
    extends NAME, by default the project's algorithm, and keeps its vetoes and policies. Nothing is
    applied.

    \b
    Examples:
      roundtable algorithm tune --output tuned.yaml
      roundtable algorithm tune security_first_veto --cases answers.jsonl --output tuned.yaml
    """
    # It loads the store, which no other command here needs.
    from roundtable_tui.cli.algorithms.tuning import tune_algorithm

    if cases and all_projects:
        raise click.UsageError("Give either --cases or --all.")
    if output.exists() and not force:
        raise InputError(f"{output} already exists. Choose another --output, or add --force.")
    if output.name == CONSTITUTION_FILE_NAME or (cases and output.resolve() == cases.resolve()):
        raise InputError(f"{output} cannot hold the tuned algorithm. Choose another --output.")
    tune_algorithm(name, output, cases, all_projects=all_projects, as_json=as_json)


@command.command("search")
@click.argument("words", nargs=-1)
@_json_option
def search_algorithms(words: tuple[str, ...], as_json: bool) -> None:
    """Find algorithms here and in your catalogues.

    Catalogues are git repositories or folders, listed under `catalogues` in config.yaml.

    \b
    Example:
      roundtable algorithm search legal veto
    """
    catalogues = load_settings().catalogues
    found, problems = sharing.search_algorithms(words, catalogues)
    for problem in problems:
        click.echo(f"Left out: {clean(problem)}", err=True)
    _print_listings(found, as_json=as_json)
    if not found:
        message = "No algorithm matches."
        if not catalogues:
            message += " Add 'catalogues' to config.yaml to search further."
        click.echo(message, err=True)


@command.command("install")
@click.argument("source", metavar="PATH|URL|GIT|NAME")
@click.option("--force", is_flag=True, help="Replace an installed algorithm of the same name.")
def install_algorithms(source: str, force: bool) -> None:
    """Check an algorithm, install it, and say what it does.

    A folder or repository gives all its algorithms, or one with #NAME. A bare name is looked for
    in your catalogues. An algorithm is only ever data: nothing in it is run.

    \b
    Examples:
      roundtable algorithm install ./legal_gate.yaml
      roundtable algorithm install https://example.com/legal_gate.yaml
      roundtable algorithm install 'https://example.com/team/rules.git#legal_gate'
    """
    catalogues = load_settings().catalogues
    for algorithm, origin in sharing.install_algorithms(source, catalogues, force=force):
        _print_algorithm(algorithm)
        _print_origin(origin)
        click.echo(f"Installed {algorithm.name}.\n")


@command.command("remove")
@click.argument("name")
def remove_algorithm(name: str) -> None:
    """Remove an installed algorithm. Sessions keep their own copy.

    \b
    Example:
      roundtable algorithm remove legal_gate
    """
    click.echo(f"Removed {sharing.remove_algorithm(name).stem}.")


def _test_scenarios(
    algorithm: Algorithm, other: Algorithm | None, path: Path, *, as_json: bool
) -> None:
    runs = run_scenarios(algorithm, other, path)
    if not as_json:
        print_runs(runs)
    elif path.is_dir():
        print_json([run.to_json() for run in runs])
    else:
        print_json(runs[0].to_json())
    if any(run.passed is False for run in runs):
        raise SystemExit(1)


def _print_listings(listings: list[sharing.Listing], *, as_json: bool) -> None:
    if as_json:
        print_json([_listing_to_json(listing) for listing in listings])
        return
    console = make_console()
    for algorithm, location in listings:
        note = location
        if algorithm.name == DEFAULT_ALGORITHM:
            note += ", the default"
        console.print(algorithm.name, style="bold", end=" ", soft_wrap=True)
        console.print(f"({note})", style="dim", soft_wrap=True)
        if algorithm.description:
            console.print(f"  {one_line(algorithm.description, 200)}", soft_wrap=True)


def _listing_to_json(listing: sharing.Listing) -> dict[str, object]:
    algorithm, location = listing
    return {**algorithm.model_dump(include={"name", "version", "description"}), "where": location}


def _print_algorithm(algorithm: Algorithm, *, as_tree: bool = False) -> None:
    console = make_console()
    console.width = max(40, min(console.width, 80))
    console.print(f"{algorithm.name} {algorithm.version}".strip(), style="bold")
    console.print(f"{algorithm.description}\n".lstrip())
    sections = describe_algorithm(algorithm)
    if as_tree:
        console.print(render_decision_tree(algorithm, console.width), soft_wrap=True)
        sections = [section for section in sections if section[0] in _HEADINGS_NOT_IN_TREE]
        if sections:
            console.print()
    if sections:
        console.print(_build_section_grid(sections))


def _build_section_grid(sections: Iterable[tuple[str, Iterable[str]]]) -> Table:
    """Lay out each heading beside its sentences, one sentence to a row."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="bold", min_width=10, no_wrap=True)
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for heading, sentences in sections:
        for index, sentence in enumerate(sentences):
            grid.add_row(heading if index == 0 else "", "·", sentence)
    return grid


def _print_origin(origin: sharing.Origin) -> None:
    source = origin.source
    if origin.commit:
        source += f" at {origin.commit[:12]}"
    click.echo(clean(f"\nSource: {source}\nSHA-256: {origin.sha256}"))
