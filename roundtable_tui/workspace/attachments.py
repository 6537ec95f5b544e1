"""Files and folders that the person puts on the table."""

# `os.path` answers where `Path` raises: for an unknown `~user`, a name that is too long, or a
# folder that may not be entered.
# ruff: noqa: PTH110, PTH111, PTH112, PTH114

import os
import re
import stat
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from roundtable_tui.errors import InputError
from roundtable_tui.session.events import Attachment
from roundtable_tui.text import clean, one_line
from roundtable_tui.workspace.decoding import decode
from roundtable_tui.workspace.files import Ignores
from roundtable_tui.workspace.secrets import has_secret_name, holds_secret

MAX_FILE_CHARACTERS = 100_000
MAX_CHARACTERS = 400_000
MAX_FILES = 200
# How many entries of the attached folders are looked at.
MAX_ENTRIES = 20_000

_NAMED_IN_A_NOTE = 5
_SECRET = "Left out, as it may hold secrets"
_IGNORED = "Left out, as git ignores it"
_BINARY = "Left out, as it is not text"
_SPECIAL = "Left out, as it is a device, pipe or socket"
_LINK = "Left out, as it is a link that leaves the folder"
_UNREADABLE = "Left out, as it cannot be read"
_NO_ROOM = f"Left out, over the limit of {MAX_FILES} files or {MAX_CHARACTERS:,} characters in all"
_SHORTENED = f"Shortened to the first {MAX_FILE_CHARACTERS:,} characters"
_UNSEEN = f"Not looked through, after {MAX_ENTRIES:,} entries"
_EMPTY = "Nothing to attach in"

_MENTION = re.compile(r"""(?<![^\s(\[{,;])@(?:"([^"\n]+)"|'([^'\n]+)'|(\S+))""")
# A fenced block, or a decorator that stands over a definition.
_CODE = re.compile(r"(?s:```.*?(?:```|\Z))|@\w+(?=\n *(?:async def|def|class) \w)")
_PUNCTUATION = ".,;:!?)]}\"'`。，？！"
_MOST_COMPLETIONS = 50


@dataclass(frozen=True)
class Attached:
    files: tuple[Attachment, ...] = ()
    # What was left out or shortened, and why: one sentence for each reason.
    notes: tuple[str, ...] = ()


def read_attachments(paths: Sequence[str], base: Path) -> Attached:
    """Read these files and folders. Files that are named get room before what folders hold."""
    gathering = _Gathering(base.resolve())
    located = [_locate(path, gathering.base) for path in paths]
    for path in sorted(located, key=Path.is_dir):
        gathering.add(path)
    notes = tuple(_note(reason, list(names)) for reason, names in gathering.noted.items())
    return Attached(tuple(gathering.files), notes)


def find_mentions(text: str, base: Path) -> list[str]:
    """The paths that a message names as `@path` or `@"a path"`, where they exist."""
    found = []
    for double, single, bare in dict.fromkeys(_MENTION.findall(_CODE.sub(" ", text))):
        spare = min(len(bare) - len(bare.rstrip(_PUNCTUATION)), 8)
        # The dot of `@src/.` or `@a.py.` ends a sentence, unless only the longer name exists.
        readings = [double or single or bare[: len(bare) - cut] for cut in range(spare, -1, -1)]
        # Marks alone, such as `@/` or `@..`, are more often code than a wish to attach it all.
        named = [path for path in readings if path == "./" or any(map(str.isalnum, path))]
        found += [path for path in named if os.path.exists(_joined(path, base))][:1]
    return list(dict.fromkeys(found))


def complete_path(prefix: str, base: Path) -> list[str]:
    """The paths that begin with what was typed, in any letter case. A folder ends in a slash."""
    head, slash, start = prefix.rpartition("/")
    try:
        with os.scandir(_joined(head + slash, base)) as entries:
            names = [
                entry.name + ("/" if os.path.isdir(entry) else "")
                for entry in islice(entries, MAX_ENTRIES)
                if entry.name.lower().startswith(start.lower())
                and (start or not entry.name.startswith("."))
                and entry.name.isprintable()
            ]
    except (OSError, ValueError):
        return []
    return [head + slash + name for name in sorted(names, key=str.lower)[:_MOST_COMPLETIONS]]


class _Gathering:
    """The files taken so far, and what was not."""

    def __init__(self, base: Path) -> None:
        self.base = base
        self.files: list[Attachment] = []
        # The paths, in order, that each reason applies to.
        self.noted: dict[str, dict[str, None]] = defaultdict(dict)
        self._seen: set[Path] = set()
        self._room = MAX_CHARACTERS
        self._entries = MAX_ENTRIES

    def add(self, path: Path) -> None:
        real = path.resolve()
        if has_secret_name(path) or has_secret_name(real):
            self._note(_SECRET, path)
        elif path.is_relative_to(self.base) and not real.is_relative_to(self.base):
            # A cloned repository could point its README at any file of the person's.
            self._note(_LINK, path)
        elif real.is_dir():
            self._add_folder(real)
        else:
            self._add_file(real)

    def _add_folder(self, root: Path) -> None:
        # Breadth first: if room runs out, what lies near the top says most about a project.
        waiting = deque([(root, Ignores.above(root))])
        while waiting:
            folder, ignores = waiting.popleft()
            ignores = ignores.within(folder)
            for path in self._contents(folder):
                if path.name == ".git" or path in self._seen:
                    continue
                if has_secret_name(path):
                    self._note(_SECRET, path)
                elif ignores.covers(path, is_folder=_is_folder(path)):
                    self._note(_IGNORED, path)
                elif os.path.islink(path):
                    # What a link within the folder points to is reached under its own name.
                    if not Path(os.path.realpath(path)).is_relative_to(root):
                        self._note(_LINK, path)
                elif _is_folder(path):
                    waiting.append((path, ignores))
                else:
                    self._add_file(path)
        if not any(path.is_relative_to(root) for path in self._seen):
            self._note(_EMPTY, root)

    def _contents(self, folder: Path) -> list[Path]:
        try:
            with os.scandir(folder) as entries:
                names = [entry.name for entry in islice(entries, self._entries + 1)]
        except OSError:
            self._note(_UNREADABLE, folder)
            return []
        if len(names) > self._entries:
            self._note(_UNSEEN, folder)
            names.pop()
        self._entries -= len(names)
        return [folder / name for name in sorted(names)]

    def _add_file(self, path: Path) -> None:
        if path in self._seen:
            return
        self._seen.add(path)
        try:
            if reason := self._take(path):
                self._note(reason, path)
        except OSError:
            self._note(_UNREADABLE, path)

    def _take(self, path: Path) -> str | None:
        """Take the file if it can be taken. Returns what must be said about it."""
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return _SPECIAL
        # A character takes four bytes at most, so a file that cannot fit need not be read.
        least = min(status.st_size // 4, MAX_FILE_CHARACTERS)
        if len(self.files) == MAX_FILES or least > self._room:
            return _NO_ROOM
        # A little more than is kept, so that a key which the cut would halve is still seen.
        enough = 4 * (MAX_FILE_CHARACTERS + 1000)
        with path.open("rb") as file:
            raw = file.read(enough)
        if (text := decode(raw, is_whole=len(raw) < enough)) is None:
            return _BINARY
        content = text[:MAX_FILE_CHARACTERS]
        if len(content) > self._room:
            return _NO_ROOM
        if holds_secret(text):
            return _SECRET
        self._room -= len(content)
        self.files.append(Attachment(path=self._name(path), content=content))
        return _SHORTENED if content != text else None

    def _note(self, reason: str, path: Path) -> None:
        self.noted[reason][self._name(path) + ("/" if _is_folder(path) else "")] = None

    def _name(self, path: Path) -> str:
        shown = path.relative_to(self.base) if path.is_relative_to(self.base) else path
        return clean(shown.as_posix()).replace("\n", " ")


def _note(reason: str, names: list[str]) -> str:
    listed = ", ".join(one_line(name, 80) for name in names[:_NAMED_IN_A_NOTE])
    more = len(names) - _NAMED_IN_A_NOTE
    return f"{reason}: {listed}{f' and {more:,} more' if more > 0 else ''}."


def _locate(typed: str, base: Path) -> Path:
    path = _joined(typed, base)
    if not typed or not os.path.exists(path):
        name = one_line(clean(typed), 200)
        raise InputError(
            f"Cannot attach '{name}': there is no such file or folder. Check the path."
        )
    return Path(os.path.normpath(path))


def _joined(typed: str, base: Path) -> Path:
    return base / (typed if "\0" in typed else os.path.expanduser(typed))


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
