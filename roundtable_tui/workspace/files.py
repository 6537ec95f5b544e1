"""Walk a folder of the user's, asking git which files it ignores."""

# `os.path` returns False where `Path` raises, as in a folder that may not be entered.
# ruff: noqa: PTH110, PTH112, PTH113, PTH114

import os
import posixpath
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from roundtable_tui.workspace.git import find_repository_root, run_git

_GIT_TIMEOUT_SECONDS = 60

PathStatus = Literal[
    "included",
    "excluded",  # by the caller's own test
    "ignored",  # by git
    "unreadable",  # a folder that cannot be listed
    "truncated",  # a folder with entries beyond the limit
]


def walk_folder(
    root: Path, *, exclude: Callable[[Path], bool], max_entries: int | None = None
) -> Iterator[tuple[Path, PathStatus]]:
    """Yield the files, folders and links under `root`, each with its status.

    The walk is breadth first, so one that is cut short still shows the project's shape. It enters
    only included folders, follows no link and passes over `.git`.
    """
    remaining = max_entries
    queue: deque[tuple[Path, _GitListing | None]] = deque([(root, None)])
    while queue:
        folder, listing = queue.popleft()
        try:
            names, is_truncated = _list_names(folder, remaining)
            if names and _needs_new_listing(folder, root, listing):
                listing = _ask_git(folder)
        except OSError:
            yield folder, "unreadable"
            continue
        if is_truncated:
            yield folder, "truncated"
        if remaining is not None:
            remaining -= len(names)
        for path in (folder / name for name in names if name != ".git"):
            if exclude(path):
                yield path, "excluded"
            elif listing and listing.ignores(path):
                yield path, "ignored"
            else:
                yield path, "included"
                if is_real_folder(path):
                    queue.append((path, listing))


def is_real_folder(path: Path) -> bool:
    """Return whether the path is a folder, and not a link to one."""
    return os.path.isdir(path) and not os.path.islink(path)


def _list_names(folder: Path, limit: int | None) -> tuple[list[str], bool]:
    """Return up to `limit` of a folder's names, sorted, and whether it has more."""
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in islice(entries, limit))
        return names, next(entries, None) is not None


@dataclass(frozen=True)
class _GitListing:
    """What git does not ignore under one folder."""

    folder: Path
    # The files, and the folders that lead to them, relative to `folder`.
    paths: frozenset[str]

    def ignores(self, path: Path) -> bool:
        # Decoded as git's output is, so that a name which is not valid UTF-8 still matches.
        name = os.fsencode(path.relative_to(self.folder).as_posix()).decode(errors="replace")
        if name in self.paths:
            return False
        # Git never lists an empty folder, a device or a pipe, though no rule ignores them.
        if is_real_folder(path):
            return not _is_empty(path)
        return os.path.isfile(path) or os.path.islink(path)


def _is_empty(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except OSError:
        # The walk then tries to enter it, and reports it as unreadable.
        return True


def _needs_new_listing(folder: Path, root: Path, inherited: _GitListing | None) -> bool:
    if folder == root and find_repository_root(root):
        return True
    # A listing stops at a submodule or a nested repository.
    if os.path.exists(folder / ".git"):
        return True
    return inherited is None and os.path.exists(folder / ".gitignore")


def _ask_git(folder: Path) -> _GitListing | None:
    """List a folder with git, or return None if git is not installed."""
    if not shutil.which("git"):
        return None
    top = find_repository_root(folder)
    if top:
        with _open_work_tree(top) as options:
            if not _is_ignored_folder(folder, top, options):
                return _list_files(folder, options)
    # A folder that the user names is wanted even if its repository ignores it, so only the rules
    # inside it apply, as they do outside any repository.
    with _open_work_tree(folder) as options:
        return _list_files(folder, options)


@contextmanager
def _open_work_tree(top: Path) -> Iterator[list[str]]:
    """Yield the options with which git treats `top` as the root of a work tree.

    Git applies ignore files only in a repository. Where there is none, or one that git refuses to
    open (such as another user's), an empty temporary one stands in.
    """
    result = run_git(top, "rev-parse", "--show-toplevel")
    if result.status == 0 and Path(result.output.removesuffix("\n")) == top:
        yield []
        return
    with tempfile.TemporaryDirectory(prefix="roundtable-") as temporary:
        git_dir = Path(temporary)
        run_git(git_dir, "init", "--bare", "--template=")
        (git_dir / "info").mkdir()
        with suppress(OSError):
            shutil.copyfile(top / ".git/info/exclude", git_dir / "info/exclude")
        yield [f"--git-dir={git_dir}", f"--work-tree={top}"]


def _is_ignored_folder(folder: Path, top: Path, options: list[str]) -> bool:
    if folder == top:
        return False
    return run_git(top, *options, "check-ignore", "--no-index", "--quiet", str(folder)).status == 0


def _list_files(folder: Path, options: list[str]) -> _GitListing:
    # On macOS, git would otherwise spell accented names differently from the disk.
    options = [*options, "-c", "core.precomposeunicode=false"]
    command = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    result = run_git(folder, *options, *command, seconds=_GIT_TIMEOUT_SECONDS)
    if result.status != 0:
        # Walking on without the rules would send ignored files to a model.
        raise OSError(f"git cannot list {folder}: {result.stderr}")
    paths = set()
    for listed in result.output.split("\0"):
        # A nested repository is listed with a slash at its end.
        path = listed.rstrip("/")
        while path and path not in paths:
            paths.add(path)
            path = posixpath.dirname(path)
    return _GitListing(folder, frozenset(paths))
