"""Finds and loads algorithms: built in, installed, or in a file."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path

import yaml

from roundtable_tui.config.algorithms.resolve import Layer, resolve
from roundtable_tui.config.algorithms.schema import AlgorithmFile, Definition
from roundtable_tui.config.paths import bundled_folder, config_folder
from roundtable_tui.config.yaml.document import Document, Keys, read_document
from roundtable_tui.consensus.algorithm import Algorithm, find_name, normalize_name
from roundtable_tui.consensus.judge import missing_panels
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.text import clean, one_line

DEFAULT_ALGORITHM = "democratic_majority"
CONFIG_SUFFIXES = (".yaml", ".yml", ".json")
_MAX_ANCESTORS = 20
_LABELS = {"name", "version", "description"}


def installed_folder() -> Path:
    return config_folder() / "algorithms"


def built_in_files() -> dict[str, Path]:
    """By name, with the default first."""
    files = _files_in(bundled_folder("algorithms"))
    return {DEFAULT_ALGORITHM: files[DEFAULT_ALGORITHM]} | files


def installed_files() -> dict[str, Path]:
    """By name. Nothing in the folder can take the place of a built-in algorithm."""
    built_in = built_in_files()
    files = _files_in(installed_folder())
    return {name: path for name, path in files.items() if not find_name(name, built_in)}


def _files_in(folder: Path) -> dict[str, Path]:
    return {
        path.stem: path for path in sorted(folder.glob("[!.]*")) if path.suffix in CONFIG_SUFFIXES
    }


def list_algorithms() -> list[Algorithm]:
    """The built-in algorithms, then the installed ones that load."""
    algorithms = []
    for name in built_in_files() | installed_files():
        try:
            algorithms.append(load_algorithm(name))
        except InputError:
            # One broken file must not hide the rest. Loading it by name says what is wrong.
            continue
    return algorithms


def load_algorithm(name_or_path: str, base: Path | None = None) -> Algorithm:
    """A relative file is looked for in `base`, or else in the working folder."""
    path = _locate(name_or_path, base or Path())
    algorithm = algorithm_from_document(read_document(path), path.parent)
    if path.parent == installed_folder() and not find_name(algorithm.name, [path.stem]):
        # A file that was put there by hand goes by the name under which it is found.
        return algorithm.model_copy(update={"name": path.stem})
    return algorithm


def algorithm_from_document(
    document: Document, parents: Path | Mapping[str, Document]
) -> Algorithm:
    """The algorithm that a whole file defines.

    Besides a known name it may extend a file in the folder `parents` or, for a shared file, which
    must not reach into this machine, one of the documents `parents`.
    """
    return _resolved(_layers_of_file(document), parents, Path(document.name).stem, document.text)


def embedded_algorithm(document: Document, at: Keys) -> Algorithm:
    """The algorithm under these keys of a larger file: written out there, or named."""
    folder, written = Path(document.name).parent, document.get(at)
    definition = None if isinstance(written, str) else document.validate(Definition, at)
    # `{name: security_first_veto}` must not pass for a veto while being a plain majority.
    if definition is None or (definition.name and definition.model_fields_set <= _LABELS):
        try:
            path = _locate(definition.name if definition else written, folder)
        except InputError as error:
            raise document.error(at, str(error)) from None
        return load_algorithm(str(path))
    layer = Layer(definition, document, tuple(at))
    text = yaml.safe_dump({"consensus_algorithm": written}, sort_keys=False, allow_unicode=True)
    return _resolved([layer], folder, "custom", text)


def check_roster(algorithm: Algorithm, panels: Iterable[str]) -> None:
    """Refuses an algorithm that misspells a seated panel, or needs one that is not seated."""
    seated = list(panels)
    typed = {(at.rpartition(":")[0], normalize_name(name)) for name, at in algorithm.places.items()}
    plain = {normalize_name(panel): panel for panel in seated}
    for name, place in algorithm.places.items():
        if normalize_name(name) in plain:
            continue
        # A file that names both `team1` and `team2` means two panels.
        others = {k: v for k, v in plain.items() if (place.rpartition(":")[0], k) not in typed}
        if nearest := get_close_matches(normalize_name(name), others, n=1, cutoff=0.75):
            meant = others[nearest[0]]
            raise InputError(f"{place}: unknown panel '{name}'. Did you mean '{meant}'?")
    if missing := missing_panels(algorithm, seated):
        name = missing[0]
        place = f"{algorithm.places[name]}: " if name in algorithm.places else ""
        leads = find_name(algorithm.project_level.lead, [name])
        role = "leads" if leads else "has a veto or a say over risk"
        also = f" (nor {', '.join(missing[1:])})" if missing[1:] else ""
        raise InputError(
            f"{place}{algorithm.name} needs a {name} panel, which {role}, "
            f"and none is seated{also}. Add it to the panels ({', '.join(seated)}), "
            "or choose another algorithm."
        )


def _locate(reference: str, folder: Path | None) -> Path:
    known = built_in_files() | installed_files()
    if name := find_name(reference, known):
        return known[name]
    looks_like_file = reference.lower().endswith(CONFIG_SUFFIXES) or re.search(r"[/\\]", reference)
    if folder is None and looks_like_file:
        raise InputError(
            f"a shared algorithm cannot extend the file '{clean(reference)}'. "
            "Install that first, and extend it by name."
        )
    if folder is not None:
        try:
            path = folder / Path(reference).expanduser()
            for candidate in (path, *(Path(f"{path}{suffix}") for suffix in CONFIG_SUFFIXES)):
                if candidate.is_file():
                    return candidate
        except (OSError, RuntimeError):
            path = Path(reference)
        if looks_like_file:
            raise InputError(clean(f"there is no algorithm file at {path}. Check the path."))
    typed = clean(one_line(reference, 80))
    raise InputError(f"unknown algorithm '{typed}'. {suggest_name(typed, known)}")


def _layers_of_file(document: Document) -> list[Layer]:
    built_in = Path(document.name).parent == bundled_folder("algorithms")
    file = document.validate(AlgorithmFile)
    inner = file.consensus_algorithm
    layers = [Layer(inner, document, ("consensus_algorithm",), built_in)] if inner else []
    layers.append(Layer(file, document, (), built_in))
    written = [each.definition.model_fields_set - {"consensus_algorithm"} for each in layers]
    if not any(written):
        message = "there is no algorithm here. Start one with 'roundtable algorithm new NAME'."
        raise document.error((), message)
    return layers


def _resolved(
    own: list[Layer], parents: Path | Mapping[str, Document], fallback: str, text: str
) -> Algorithm:
    named = next((layer for layer in own if layer.definition.name.strip()), None)
    name = one_line(named.definition.name) if named else fallback
    if named and (len(name) > 64 or re.search(r"[/\\]|^\.", name)):
        message = f"'{one_line(name, 80)}' cannot be a name. Use a few words, and no path."
        raise named.error(("name",), message)
    layers, latest = own, own
    chain = [Path(own[0].document.name)]
    while child := next((layer for layer in latest if layer.definition.extends), None):
        document, parents = _parent(child, parents)
        path = Path(document.name)
        if path.resolve() in map(Path.resolve, chain):
            cycle = " -> ".join(each.stem for each in (*chain, path))
            raise child.error(("extends",), f"'extends' forms a cycle: {cycle}. Remove one.")
        if len(chain) > _MAX_ANCESTORS:
            raise child.error(("extends",), f"'extends' goes over {_MAX_ANCESTORS} files deep.")
        chain.append(path)
        latest = _layers_of_file(document)
        layers = latest + layers
    return resolve(layers, name, text)


def _parent(
    child: Layer, parents: Path | Mapping[str, Document]
) -> tuple[Document, Path | Mapping[str, Document]]:
    """The file that `child` extends, and where that file's own parent may be."""
    reference = child.definition.extends
    if not isinstance(parents, Path) and (name := find_name(reference, parents)):
        return parents[name], parents
    try:
        path = _locate(reference, parents if isinstance(parents, Path) else None)
    except InputError as error:
        raise child.error(("extends",), str(error)) from None
    return read_document(path), path.parent if isinstance(parents, Path) else parents
