"""Fetches shared algorithms from a file, a folder, a URL or a git repository. It runs nothing."""

import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from roundtable_tui.config.algorithms.load import CONFIG_SUFFIXES
from roundtable_tui.config.yaml.document import (
    MAX_BYTES,
    Document,
    parse_document,
    read_limited_bytes,
)
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.text import clean, mask_secrets, one_line

_SECONDS = 120
_MAX_FILES = 2000
# Other transports, such as `ext::`, run a program.
_TRANSPORTS = ("https", "http", "ssh", "git", "file")
_REMOTE = re.compile(rf"(git\+)?({'|'.join(_TRANSPORTS)})://(?!-)\S|\w[\w.-]*@\w[\w.-]*:(?![:-])")


@dataclass(frozen=True)
class SharedAlgorithm:
    """A file that says it is an algorithm."""

    document: Document
    content: bytes
    source: str
    commit: str | None = None


@dataclass
class SourceContents:
    """What a source holds, and why any file in it cannot be read."""

    offers: list[SharedAlgorithm] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def is_remote(source: str) -> bool:
    return bool(_REMOTE.match(source))


def public_address(source: str) -> str:
    """The address without a password, token or query, so that it can be shown and recorded."""
    if not source.startswith(("http", "git+http")):
        return clean(source)
    return clean(re.sub(r"(?<=://)[^/]*@|\?.*", "", source))


def fetch_source(source: str, base: Path) -> SourceContents:
    """A relative path is looked for in `base`."""
    try:
        return _fetch(source, base)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{public_address(source)} cannot be read: {clean(str(error))}.") from None


def _fetch(source: str, base: Path) -> SourceContents:
    if source.startswith("file://"):
        path = Path(unquote(source.removeprefix("file://")))
        return _from_git(source) if (path / ".git").is_dir() else _from_path(path)
    if not is_remote(source):
        return _from_path(base / Path(source).expanduser(), source)
    address = public_address(source).lower()
    if not address.startswith("http") or address.rstrip("/").endswith(".git"):
        return _from_git(source)
    if address.endswith(CONFIG_SUFFIXES):
        return _from_url(source)
    try:
        return _from_git(source)
    except RoundtableError as as_repository:
        try:
            return _from_url(source)
        except RoundtableError as as_file:
            raise RoundtableError(f"{as_repository}\nAs a file: {as_file}") from None


def _from_path(path: Path, typed: str = "") -> SourceContents:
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
    return _from_git(folder.as_uri()) if is_bare else _from_folder(folder, str(folder), None)


def _from_folder(folder: Path, source: str, commit: str | None) -> SourceContents:
    paths: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths += [
            Path(parent, name) for name in sorted(files) if name.lower().endswith(CONFIG_SUFFIXES)
        ]
        if len(paths) > _MAX_FILES:
            raise InputError(f"{source} holds over {_MAX_FILES} files. Name a smaller folder.")
    shelf = SourceContents()
    for path in paths:
        name = clean(f"{source}/{path.relative_to(folder).as_posix()}")
        if not Path(os.path.realpath(path)).is_relative_to(folder):
            shelf.problems.append(f"{name}: a link that leads out of its folder is not followed.")
        elif path.is_file() and not path.is_symlink():
            _shelve(shelf, read_limited_bytes(path), name, commit)
    return shelf


def _shelve(shelf: SourceContents, content: bytes, name: str, commit: str | None) -> None:
    # A repository holds other YAML too, whose faults are no concern of ours.
    if b"consensus_algorithm" not in content.replace(b"\0", b"").lower():
        return
    try:
        document = parse_document(content, name)
    except InputError as error:
        shelf.problems.append(str(error))
        return
    if isinstance(document.get(("consensus_algorithm",)), dict):
        shelf.offers.append(SharedAlgorithm(document, content, name, commit))


def _from_url(url: str) -> SourceContents:
    import httpx

    name, content, deadline = public_address(url), b"", time.monotonic() + _SECONDS
    try:
        # A compressed body could swell far past the limit in a single chunk.
        plain = {"Accept-Encoding": "identity"}
        with httpx.stream("GET", url, headers=plain, follow_redirects=True, timeout=20) as reply:
            if reply.status_code != 200:
                raise RoundtableError(f"{name} answered {reply.status_code}. Check the address.")
            if urlsplit(url).scheme == "https" and reply.url.scheme != "https":
                raise RoundtableError(f"{name} redirects to an address that is not encrypted.")
            for chunk in reply.iter_raw():
                content += chunk
                if len(content) > MAX_BYTES:
                    break
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout(f"it took over {_SECONDS} seconds")
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise RoundtableError(f"{name} cannot be fetched: {clean(str(error))}.") from None
    if content.lstrip()[:9].lower().startswith((b"<!doctype", b"<html")):
        raise InputError(f"{name} is a web page. Use the address of the raw file.")
    return SourceContents([SharedAlgorithm(parse_document(content, name), content, name)])


def _from_git(source: str) -> SourceContents:
    url, name = source.removeprefix("git+"), public_address(source).rstrip("/")
    with tempfile.TemporaryDirectory(prefix="roundtable-") as scratch:
        folder = Path(scratch).resolve()
        clone = ("clone", "--quiet", "--no-recurse-submodules", "--template=")
        result = _git(*clone, "--depth=1", "--", url, str(folder))
        if "shallow" in result.stderr and result.returncode:
            # A plain web server cannot serve a shallow clone.
            result = _git(*clone, "--", url, str(folder))
        if result.returncode:
            words = one_line(clean(mask_secrets(result.stderr.replace(url, name))), 300)
            raise RoundtableError(f"{name} cannot be cloned: {words}")
        head = _git("-C", str(folder), "rev-parse", "--verify", "HEAD")
        return _from_folder(folder, name, head.stdout.strip() or None)


def _git(*arguments: str) -> subprocess.CompletedProcess[str]:
    # Inside a git hook these would point every command at the person's own repository.
    hooked = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in hooked} | {
        "GIT_ALLOW_PROTOCOL": ":".join(_TRANSPORTS),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "LC_ALL": "C",
    }
    try:
        return subprocess.run(
            ["git", "-c", f"core.hooksPath={os.devnull}", *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise RoundtableError("git is not installed. Install it, or name a file or URL.") from None
    except subprocess.TimeoutExpired:
        raise RoundtableError(f"git took over {_SECONDS} seconds. Try again later.") from None
