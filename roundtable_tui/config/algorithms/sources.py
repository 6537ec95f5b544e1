"""Fetch shared algorithms from a file, a folder, a URL or a git repository, executing nothing."""

import os
import re
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from roundtable_tui.child import ProgramResult
from roundtable_tui.config.algorithms.load import CONFIG_SUFFIXES
from roundtable_tui.config.yaml.document import (
    MAX_BYTES,
    Document,
    parse_document,
    read_limited_bytes,
)
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.text import clean, one_line
from roundtable_tui.workspace.git import run_git, scrubbed_environment
from roundtable_tui.workspace.secrets import mask_secrets

_TIMEOUT_SECONDS = 120
_MAX_FILES = 2000
# Other transports, such as `ext::`, run a program.
_TRANSPORTS = ("https", "http", "ssh", "git", "file")
# A URL, or git's `user@host:path`. Neither may pass for an option on a command line.
_REMOTE_ADDRESS = re.compile(
    rf"(git\+)?({'|'.join(_TRANSPORTS)})://(?!-)\S|\w[\w.-]*@\w[\w.-]*:(?![:-])"
)


@dataclass(frozen=True)
class SharedAlgorithm:
    """An algorithm file found in a source. It is parsed, but not yet validated."""

    document: Document
    content: bytes
    source: str
    commit: str | None = None


@dataclass
class SourceContents:
    """The algorithms in a source, and an error message for each file that cannot be read."""

    offers: list[SharedAlgorithm] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def is_remote(source: str) -> bool:
    return bool(_REMOTE_ADDRESS.match(source))


def public_address(source: str) -> str:
    """Strip any password, token or query from an address, so that it can be shown and stored."""
    if not source.startswith(("http", "git+http")):
        return clean(source)
    return clean(re.sub(r"(?<=://)[^/]*@|\?.*", "", source))


def fetch_source(source: str, base: Path) -> SourceContents:
    """Read the algorithms at a path or address. A relative path is resolved against `base`."""
    try:
        return _fetch_by_address(source, base)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{public_address(source)} cannot be read: {clean(str(error))}.") from None


def _fetch_by_address(source: str, base: Path) -> SourceContents:
    if source.startswith("file://"):
        path = Path(unquote(source.removeprefix("file://")))
        if (path / ".git").is_dir():
            return _clone_repository(source)
        return _read_path(path)
    if not is_remote(source):
        return _read_path(base / Path(source).expanduser(), source)
    address = public_address(source).lower()
    if not address.startswith("http") or address.rstrip("/").endswith(".git"):
        return _clone_repository(source)
    if address.endswith(CONFIG_SUFFIXES):
        return _download_file(source)
    # The address does not say which it is, so try both.
    try:
        return _clone_repository(source)
    except RoundtableError as clone_error:
        try:
            return _download_file(source)
        except RoundtableError as download_error:
            raise RoundtableError(f"{clone_error}\nAs a file: {download_error}") from None


def _read_path(path: Path, typed: str = "") -> SourceContents:
    """Read a local file, folder or bare repository. `typed` is the path as the user gave it."""
    if path.is_file():
        content = read_limited_bytes(path)
        return SourceContents(
            [SharedAlgorithm(parse_document(content, str(path)), content, str(path.resolve()))]
        )
    if not path.is_dir():
        raise InputError(
            f"'{one_line(public_address(typed or str(path)), 200)}' is not a file, a folder, "
            f"or an address that starts with {', '.join(_TRANSPORTS)}. Check it."
        )
    folder = path.resolve()
    is_bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    if is_bare:
        return _clone_repository(folder.as_uri())
    return _read_folder(folder, str(folder), commit=None)


def _read_folder(folder: Path, source: str, commit: str | None) -> SourceContents:
    paths: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths += [
            Path(parent, name) for name in sorted(files) if name.lower().endswith(CONFIG_SUFFIXES)
        ]
        if len(paths) > _MAX_FILES:
            raise InputError(f"{source} holds over {_MAX_FILES} files. Name a smaller folder.")
    contents = SourceContents()
    for path in paths:
        name = clean(f"{source}/{path.relative_to(folder).as_posix()}")
        if not Path(os.path.realpath(path)).is_relative_to(folder):
            contents.problems.append(
                f"{name}: a link that leads out of its folder is not followed."
            )
        elif path.is_file() and not path.is_symlink():
            _add_if_algorithm(contents, read_limited_bytes(path), name, commit)
    return contents


def _add_if_algorithm(
    contents: SourceContents, content: bytes, name: str, commit: str | None
) -> None:
    # A repository holds other YAML too, and errors in those files are not ours to report.
    # Dropping zero bytes finds the key in UTF-16 as well.
    if b"consensus_algorithm" not in content.replace(b"\0", b"").lower():
        return
    try:
        document = parse_document(content, name)
    except InputError as error:
        contents.problems.append(str(error))
        return
    if isinstance(document.get(("consensus_algorithm",)), dict):
        contents.offers.append(SharedAlgorithm(document, content, name, commit))


def _download_file(url: str) -> SourceContents:
    name = public_address(url)
    content = _download(url, name)
    if content.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise InputError(f"{name} is a web page. Use the address of the raw file.")
    return SourceContents([SharedAlgorithm(parse_document(content, name), content, name)])


def _download(url: str, name: str) -> bytes:
    """Download a body, stopping as soon as it is over the size limit. Errors call it `name`."""
    import httpx

    content = b""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    # A compressed body could expand far past the limit in a single chunk.
    headers = {"Accept-Encoding": "identity"}
    try:
        with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=20) as reply:
            if reply.status_code != 200:
                raise RoundtableError(f"{name} answered {reply.status_code}. Check the address.")
            if urlsplit(url).scheme == "https" and reply.url.scheme != "https":
                raise RoundtableError(f"{name} redirects to an address that is not encrypted.")
            for chunk in reply.iter_raw():
                content += chunk
                if len(content) > MAX_BYTES:
                    break
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout(f"it took over {_TIMEOUT_SECONDS} seconds")
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise RoundtableError(f"{name} cannot be fetched: {clean(str(error))}.") from None
    return content


def _clone_repository(source: str) -> SourceContents:
    url = source.removeprefix("git+")
    name = public_address(source).rstrip("/")
    with tempfile.TemporaryDirectory(prefix="roundtable-") as scratch:
        folder = Path(scratch).resolve()
        clone = ("clone", "--quiet", "--no-recurse-submodules", "--template=")
        result = _run_restricted_git(*clone, "--depth=1", "--", url, str(folder))
        if result.status != 0 and "shallow" in result.stderr:
            # A plain web server cannot serve a shallow clone.
            result = _run_restricted_git(*clone, "--", url, str(folder))
        if result.status != 0:
            cause = one_line(clean(mask_secrets(result.stderr.replace(url, name))), 300)
            raise RoundtableError(f"{name} cannot be cloned: {cause}")
        head = _run_restricted_git("-C", str(folder), "rev-parse", "--verify", "HEAD")
        return _read_folder(folder, name, commit=head.output.strip() or None)


def _run_restricted_git(*arguments: str) -> ProgramResult:
    """Run git with only the safe transports, no prompts and its messages in English."""
    env = scrubbed_environment() | {
        "GIT_ALLOW_PROTOCOL": ":".join(_TRANSPORTS),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "LC_ALL": "C",
    }
    try:
        result = run_git(Path(), *arguments, env=env, seconds=_TIMEOUT_SECONDS)
    except FileNotFoundError:
        raise RoundtableError("git is not installed. Install it, or name a file or URL.") from None
    if result.status is None:
        raise RoundtableError(f"git took over {_TIMEOUT_SECONDS} seconds. Try again later.")
    return result
