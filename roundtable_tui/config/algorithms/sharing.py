"""Searches catalogues, and installs and removes shared algorithms. They are only ever data."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from roundtable_tui.config.algorithms.load import (
    CONFIG_SUFFIXES,
    algorithm_from_document,
    built_in_files,
    installed_files,
    installed_folder,
    list_algorithms,
)
from roundtable_tui.config.algorithms.sources import (
    SharedAlgorithm,
    SourceContents,
    fetch_source,
    is_remote,
    public_address,
)
from roundtable_tui.config.paths import config_folder
from roundtable_tui.config.yaml.document import read_document, read_limited_bytes, write_file
from roundtable_tui.consensus.algorithm import Algorithm, find_name, normalize_name
from roundtable_tui.consensus.facts import Frozen
from roundtable_tui.errors import InputError, RoundtableError, suggest_name
from roundtable_tui.text import clean, one_line

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9 _-]{0,63}")


class Origin(Frozen):
    """Where an installed algorithm came from."""

    source: str
    sha256: str
    commit: str | None = None


class Listing(NamedTuple):
    algorithm: Algorithm
    # `built in`, `installed`, or the catalogue that offers it.
    where: str


def file_stem_for(name: str) -> str:
    """The stem of the file for a new algorithm. Refuses a path, and a built-in's name."""
    if not _NAME.fullmatch(name):
        typed = clean(one_line(name, 80))
        raise InputError(f"'{typed}' cannot name an algorithm. Use letters, digits, _ and -.")
    if built_in := find_name(name, built_in_files()):
        raise InputError(f"'{built_in}' is a built-in algorithm. Give this one another name.")
    return name.strip().replace(" ", "_")


def read_origin(name: str) -> Origin | None:
    """None for a built-in algorithm, and for a file that was put in the folder by hand."""
    path = _installed(name)
    if path is None or not _origin_file(path).is_file():
        return None
    try:
        return Origin.model_validate_json(read_limited_bytes(_origin_file(path)))
    except ValidationError:
        return None


def is_edited(name: str) -> bool:
    """Whether an installed file is no longer the one that was fetched."""
    path, record = _installed(name), read_origin(name)
    return bool(path and record and _sha256(read_limited_bytes(path)) != record.sha256)


def local_listings() -> list[Listing]:
    built_in = built_in_files()
    return [
        Listing(algorithm, "built in" if algorithm.name in built_in else "installed")
        for algorithm in list_algorithms()
    ]


def search_algorithms(
    words: Sequence[str], catalogues: Iterable[str]
) -> tuple[list[Listing], list[str]]:
    """The algorithms that mention every word, best first; and whatever could not be read."""
    listings, problems = local_listings(), []
    for catalogue in catalogues:
        shelf = _catalogue(catalogue)
        problems += shelf.problems
        for offer in shelf.offers:
            try:
                listings.append(Listing(_checked(offer, shelf.offers), public_address(catalogue)))
            except InputError as error:
                problems.append(str(error))
    wanted = normalize_name(" ".join(words)).split()

    def lacks(text: str) -> int:
        return sum(word not in text.casefold() for word in wanted)

    found = [each for each in listings if not lacks(f"{each.algorithm.name} {each.algorithm.text}")]
    found.sort(key=lambda e: (lacks(e.algorithm.name), lacks(e.algorithm.description)))
    return found, problems


def install_algorithms(
    source: str, catalogues: Iterable[str], force: bool = False
) -> list[tuple[Algorithm, Origin]]:
    """Installs all that the source holds, or with `SOURCE#NAME` one. Any fault installs none."""
    offers = _chosen(source, catalogues)
    files: dict[Path, tuple[SharedAlgorithm, Algorithm]] = {}
    for offer in offers:
        algorithm = _checked(offer, offers)
        if twin := find_name(algorithm.name, (path.stem for path in files)):
            raise InputError(
                f"{public_address(source)} holds two algorithms named '{twin}'. Name a file."
            )
        present = _installed(algorithm.name)
        if present and not force and read_limited_bytes(present) != offer.content:
            raise InputError(
                f"a different '{present.stem}' is already installed. Add --force to replace it."
            )
        path = present or installed_folder() / f"{file_stem_for(algorithm.name)}.yaml"
        files[path] = offer, algorithm
    installed = []
    for path, (offer, algorithm) in files.items():
        record = Origin(source=offer.source, sha256=_sha256(offer.content), commit=offer.commit)
        write_file(_origin_file(path), record.model_dump_json(indent=2).encode())
        write_file(path, offer.content)
        installed.append((algorithm, record))
    return installed


def remove_algorithm(name: str) -> Path:
    """Removes an installed algorithm, unless another extends it."""
    if built_in := find_name(name, built_in_files()):
        raise InputError(f"'{built_in}' is built in, and cannot be removed.")
    path = _installed(name)
    if path is None:
        raise InputError(
            f"'{clean(name)}' is not installed. {suggest_name(name, installed_files())}"
        )
    for other, file in installed_files().items():
        if file != path and find_name(_extends(file), [path.stem]):
            raise InputError(f"'{other}' extends '{path.stem}'. Remove that one first.")
    try:
        path.unlink()
        _origin_file(path).unlink(missing_ok=True)
    except OSError as error:
        raise RoundtableError(f"{path} cannot be removed ({error.strerror}).") from None
    return path


def _chosen(source: str, catalogues: Iterable[str]) -> list[SharedAlgorithm]:
    place, _, name = source.rpartition("#")
    if not place or not _NAME.fullmatch(name):
        place, name = source, ""
    if _NAME.fullmatch(source) and not Path(source).exists():
        shelves, name, place = [_catalogue(each) for each in catalogues], source, "your catalogues"
        if not shelves:
            raise InputError(
                f"'{source}' is no file or address, and the settings list no 'catalogues' to "
                f"find it in. Name a file ({', '.join(CONFIG_SUFFIXES)}), a URL or a git repository."
            )
    else:
        shelves = [fetch_source(place, Path())]
    problems = "".join(f"\n{problem}" for shelf in shelves for problem in shelf.problems)
    if not name:
        if problems or not shelves[0].offers:
            what = "files that cannot be read" if problems else "no 'consensus_algorithm' file"
            kind = "repository" if is_remote(place) else "folder"
            raise InputError(f"the {kind} {public_address(place)} holds {what}.{problems}")
        return shelves[0].offers
    for shelf in shelves:
        if offers := _with_ancestors(name, shelf.offers):
            return offers
    names = [_name(offer) for shelf in shelves for offer in shelf.offers]
    raise InputError(
        f"there is no '{name}' in {public_address(place)}. {suggest_name(name, names)}{problems}"
    )


def _with_ancestors(name: str, offers: list[SharedAlgorithm]) -> list[SharedAlgorithm]:
    """The named algorithm, after those beside it that it extends."""
    chosen: list[SharedAlgorithm] = []
    while offer := next((o for o in offers if find_name(name, [_name(o)])), None):
        if offer in chosen or (chosen and find_name(name, built_in_files())):
            break
        chosen.insert(0, offer)
        name = str(offer.document.get(("consensus_algorithm", "extends")))
    return chosen


def _catalogue(source: str) -> SourceContents:
    """One catalogue that is out of reach must not hide the others."""
    try:
        return fetch_source(source, config_folder())
    except RoundtableError as error:
        return SourceContents(problems=[str(error)])


def _checked(offer: SharedAlgorithm, beside: list[SharedAlgorithm]) -> Algorithm:
    built_in = built_in_files()
    parents = {_name(o): o.document for o in beside if not find_name(_name(o), built_in)}
    algorithm = algorithm_from_document(offer.document, parents)
    try:
        file_stem_for(algorithm.name)
    except InputError as error:
        raise offer.document.error(("consensus_algorithm", "name"), str(error)) from None
    return algorithm


def _name(offer: SharedAlgorithm) -> str:
    document = offer.document
    return str(document.get(("consensus_algorithm", "name")) or Path(document.name).stem)


def _extends(path: Path) -> str | None:
    try:
        document = read_document(path)
    except InputError:
        return None
    parent = document.get(("consensus_algorithm", "extends")) or document.get(("extends",))
    return str(parent) if parent else None


def _installed(name: str) -> Path | None:
    files = installed_files()
    return files.get(find_name(name, files) or "")


def _origin_file(path: Path) -> Path:
    return path.with_suffix(".origin")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
