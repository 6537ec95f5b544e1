"""What git would ignore, whether or not git is installed."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roundtable_tui.workspace.decoding import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MOST_BYTES = 200_000


@dataclass(frozen=True)
class Ignores:
    """The rules in force in one folder, each with the folder it is relative to, nearest first."""

    _rules: tuple[tuple[Path, "GitIgnoreSpec"], ...] = ()

    @classmethod
    def above(cls, folder: Path) -> "Ignores":
        """The rules that reach a folder from its parents, up to the repository's root."""
        chain = [folder, *folder.parents]
        root = next((each for each in chain if (each / ".git").exists()), folder)
        ignores = cls()._with(root, root / ".git" / "info" / "exclude")
        for parent in reversed(chain[1 : chain.index(root) + 1]):
            ignores = ignores.within(parent)
        # A folder that is asked for by name is wanted, even if its parents ignore all of it.
        return cls() if folder != root and ignores.covers(folder, is_folder=True) else ignores

    def within(self, folder: Path) -> "Ignores":
        return self._with(folder, folder / ".gitignore")

    def covers(self, path: Path, *, is_folder: bool) -> bool:
        for folder, spec in self._rules:
            relative = path.relative_to(folder).as_posix() + ("/" if is_folder else "")
            if (ignored := spec.check_file(relative).include) is not None:
                return ignored
        return False

    def _with(self, folder: Path, file: Path) -> "Ignores":
        from pathspec import GitIgnoreSpec

        text = None
        with suppress(OSError):
            if file.is_file():
                with file.open("rb") as opened:
                    text = decode(opened.read(_MOST_BYTES))
        if not text:
            return self
        patterns: list[Any] = []
        for line in text.splitlines():
            # Git passes over a line that is not a pattern.
            with suppress(ValueError, re.error):
                patterns.extend(GitIgnoreSpec.from_lines([line]).patterns)
        return Ignores(((folder, GitIgnoreSpec(patterns)), *self._rules))
