"""Read the files and folders that the user attaches to a message."""

# `os.path` returns an answer where `Path` raises: for an unknown `~user`, a name that is too long,
# or a folder that may not be entered.
# ruff: noqa: PTH110, PTH111, PTH112, PTH114

import os
import re
import stat
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import assert_never

from roundtable_tui.errors import InputError
from roundtable_tui.session.events import Attachment, Unseen
from roundtable_tui.text import clean, one_line
from roundtable_tui.workspace.decoding import decode_text
from roundtable_tui.workspace.files import is_real_folder, walk_folder
from roundtable_tui.workspace.secrets import has_secret_name, mask_content

MAX_FILE_CHARACTERS = 100_000
MAX_CHARACTERS = 400_000
MAX_FILES = 200
# How many entries of the attached folders are looked at.
MAX_ENTRIES = 20_000

_MAX_BYTES_PER_CHARACTER = 4
# A little more is read than is kept, so that a key which straddles the limit is still found.
_MAX_BYTES_READ = _MAX_BYTES_PER_CHARACTER * (MAX_FILE_CHARACTERS + 1000)
# An unfinished last line or, where lines are very long, the last UTF-8 character.
_UNFINISHED_END = re.compile(rb"\n[^\n]{0,999}\Z|[\xc0-\xf7][\x80-\xbf]{0,2}\Z")

_MAX_NAMES_PER_NOTE = 5
_SECRET = "Left out, as it may hold secrets"
_IGNORED = "Left out, as git ignores it"
_BINARY = "Left out, as it is not text"
_SPECIAL_FILE = "Left out, as it is a device, pipe or socket"
_ESCAPING_LINK = "Left out, as it is a link that leaves the folder"
_UNREADABLE = "Left out, as it cannot be read"
_OVER_LIMIT = (
    f"Left out, over the limit of {MAX_FILES} files or {MAX_CHARACTERS:,} characters in all"
)
_SHORTENED = f"Shortened to the first {MAX_FILE_CHARACTERS:,} characters"
_TOO_MANY_ENTRIES = f"Not looked through, after {MAX_ENTRIES:,} entries"
_EMPTY_FOLDER = "Nothing to attach in"

_MENTION = re.compile(r"""(?<![^\s(\[{,;])@(?:"([^"\n]+)"|'([^'\n]+)'|(\S+))""")
# A fenced block, or a decorator above a definition.
_CODE = re.compile(r"(?s:```.*?(?:```|\Z))|@\w+(?=\n *(?:async def|def|class) \w)")
_PUNCTUATION = ".,;:!?)]}\"'`。，？！"
_MAX_TRAILING_PUNCTUATION = 8
_MAX_COMPLETIONS = 50


@dataclass(frozen=True)
class AttachedFiles:
    files: tuple[Attachment, ...] = ()
    # What was left out or shortened, and why: one sentence for each reason.
    notes: tuple[str, ...] = ()
    # What the user named and the seats will not get whole.
    unseen: tuple[Unseen, ...] = ()


def read_attachments(paths: Sequence[str], base: Path) -> AttachedFiles:
    """Read these files and folders. Named files use the limits before folders' contents do."""
    base = base.resolve()
    existing = [_require_existing(path, base) for path in paths]
    collector = _Collector(base)
    for path in sorted(existing, key=Path.is_dir):
        collector.add(path)
    return collector.result()


def find_mentions(text: str, base: Path) -> list[str]:
    """Return the existing paths that a message names as `@path` or `@"a path"`."""
    found = []
    mentions = _MENTION.findall(_CODE.sub(" ", text))
    for double_quoted, single_quoted, bare in dict.fromkeys(mentions):
        candidates = _punctuation_variants(bare) if bare else [double_quoted or single_quoted]
        for path in candidates:
            if _is_plausible_path(path) and os.path.exists(_expand_path(path, base)):
                found.append(path)
                break
    return list(dict.fromkeys(found))


def _punctuation_variants(mention: str) -> list[str]:
    """Return the mention with none of its trailing punctuation, then with more and more of it.

    The dot of `@src/.` or `@a.py.` ends a sentence, unless only the longer name exists.
    """
    shortest = max(len(mention.rstrip(_PUNCTUATION)), len(mention) - _MAX_TRAILING_PUNCTUATION)
    return [mention[:length] for length in range(shortest, len(mention) + 1)]


def _is_plausible_path(path: str) -> bool:
    # Punctuation alone, such as `@/` or `@..`, is more often code than a folder to attach.
    return path == "./" or any(character.isalnum() for character in path)


def complete_path(prefix: str, base: Path) -> list[str]:
    """Return the paths that start with `prefix`, in any letter case. Folders end in a slash."""
    parent, slash, start = prefix.rpartition("/")
    folder = parent + slash
    try:
        with os.scandir(_expand_path(folder, base)) as entries:
            names = [
                f"{entry.name}/" if os.path.isdir(entry) else entry.name
                for entry in islice(entries, MAX_ENTRIES)
                if _is_completion(entry.name, start)
            ]
    except (OSError, ValueError):
        return []
    return [folder + name for name in sorted(names, key=str.lower)[:_MAX_COMPLETIONS]]


def _is_completion(name: str, start: str) -> bool:
    if name.startswith(".") and not start:
        return False
    return name.lower().startswith(start.lower()) and name.isprintable()


class _Collector:
    """Accumulates attachments within the limits, and notes on what was left out."""

    def __init__(self, base: Path) -> None:
        self._base = base
        self._files: list[Attachment] = []
        # Each inner dict serves as an ordered set.
        self._names_by_reason: dict[str, dict[str, None]] = defaultdict(dict)
        self._seen_files: set[Path] = set()
        self._characters_left = MAX_CHARACTERS
        self._entries_left = MAX_ENTRIES

    def add(self, path: Path) -> None:
        """Add a file or folder that the user named."""
        target = path.resolve()
        if has_secret_name(path) or has_secret_name(target):
            self._note(_SECRET, path)
        elif path.is_relative_to(self._base) and not target.is_relative_to(self._base):
            # A cloned repository could point its README at any of the user's files.
            self._note(_ESCAPING_LINK, path)
        elif target.is_dir():
            self._add_folder(target)
        else:
            self._add_file(target)

    def result(self) -> AttachedFiles:
        notes = [_format_note(why, list(names)) for why, names in self._names_by_reason.items()]
        return AttachedFiles(tuple(self._files), tuple(notes))

    def _add_folder(self, root: Path) -> None:
        walk = walk_folder(root, exclude=has_secret_name, max_entries=self._entries_left)
        for path, status in walk:
            if status not in ("unreadable", "truncated"):
                self._entries_left -= 1
            if path in self._seen_files:
                continue
            match status:
                case "included":
                    self._add_entry(path, root)
                case "excluded":
                    self._note(_SECRET, path)
                case "ignored":
                    self._note(_IGNORED, path)
                case "unreadable":
                    self._note(_UNREADABLE, path)
                case "truncated":
                    self._note(_TOO_MANY_ENTRIES, path)
                case _:
                    assert_never(status)
        if not any(path.is_relative_to(root) for path in self._seen_files):
            self._note(_EMPTY_FOLDER, root)

    def _add_entry(self, path: Path, root: Path) -> None:
        if os.path.islink(path):
            # The target of a link that stays in the folder is attached under its own name.
            if not Path(os.path.realpath(path)).is_relative_to(root):
                self._note(_ESCAPING_LINK, path)
        elif not os.path.isdir(path):
            self._add_file(path)

    def _add_file(self, path: Path) -> None:
        if path in self._seen_files:
            return
        self._seen_files.add(path)
        try:
            reason = self._try_to_attach(path)
        except OSError:
            reason = _UNREADABLE
        if reason:
            self._note(reason, path)

    def _try_to_attach(self, path: Path) -> str | None:
        """Attach the file if possible. Return why it was left out or shortened, if it was."""
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return _SPECIAL_FILE
        # A file that cannot fit, judging by its size, need not be read.
        min_characters = min(status.st_size // _MAX_BYTES_PER_CHARACTER, MAX_FILE_CHARACTERS)
        if len(self._files) == MAX_FILES or min_characters > self._characters_left:
            return _OVER_LIMIT
        decoded = decode_text(_read_start(path))
        if decoded is None:
            return _BINARY
        content = decoded.text[:MAX_FILE_CHARACTERS]
        if len(content) > self._characters_left:
            return _OVER_LIMIT
        if mask_content(decoded.text, ()) != decoded.text:
            return _SECRET
        self._characters_left -= len(content)
        self._files.append(Attachment(path=self._display_name(path), content=content))
        return _SHORTENED if content != decoded.text else None

    def _note(self, reason: str, path: Path) -> None:
        name = self._display_name(path)
        if is_real_folder(path):
            name += "/"
        self._names_by_reason[reason][name] = None

    def _display_name(self, path: Path) -> str:
        if path.is_relative_to(self._base):
            path = path.relative_to(self._base)
        return clean(path.as_posix()).replace("\n", " ")


def _read_start(path: Path) -> bytes:
    """Read as much of a file as could be attached, without ending inside a character."""
    with path.open("rb") as file:
        raw = file.read(_MAX_BYTES_READ)
    # Text with zero bytes is UTF-16 or UTF-32, where the limit falls between code units.
    if len(raw) < _MAX_BYTES_READ or b"\0" in raw:
        return raw
    return _UNFINISHED_END.sub(b"", raw)


def _format_note(reason: str, names: list[str]) -> str:
    listed = ", ".join(one_line(name, 80) for name in names[:_MAX_NAMES_PER_NOTE])
    if len(names) > _MAX_NAMES_PER_NOTE:
        listed += f" and {len(names) - _MAX_NAMES_PER_NOTE:,} more"
    return f"{reason}: {listed}."


def _require_existing(typed: str, base: Path) -> Path:
    path = _expand_path(typed, base)
    if not typed or not os.path.exists(path):
        name = one_line(clean(typed), 200)
        raise InputError(
            f"Cannot attach '{name}': there is no such file or folder. Check the path."
        )
    return Path(os.path.normpath(path))


def _expand_path(typed: str, base: Path) -> Path:
    # `expanduser` raises on a zero byte. No such path exists anyway.
    if "\0" in typed:
        return base / typed
    return base / os.path.expanduser(typed)
