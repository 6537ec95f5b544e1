"""The disposable copy of the project in which a debating CLI runs."""

import asyncio
import os
import shutil
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from roundtable_tui.providers.errors import permanent_error
from roundtable_tui.workspace.files import Ignores
from roundtable_tui.workspace.secrets import has_secret_name

MAX_FILES = 20_000
MAX_BYTES = 200 * 2**20
MAX_FILE_BYTES = 5 * 2**20
_BULK = ".hg .svn .jj node_modules .venv __pycache__"
# A CLI obeys these, so a cloned repository could run a hook or a server through them.
_CLI_SETTINGS = ".claude .codex .gemini .opencode .augment .mcp.json opencode.json opencode.jsonc"
_NEVER = frozenset(f"{_BULK} {_CLI_SETTINGS}".split())


class ScratchFolder:
    """A private folder for one run of a CLI, which is gone afterwards."""

    def __init__(self) -> None:
        try:
            self._temporary = tempfile.TemporaryDirectory(
                prefix="roundtable-", ignore_cleanup_errors=True
            )
        except OSError as error:
            raise permanent_error(
                f"No temporary folder: {error}", "Free some space, or set TMPDIR."
            ) from None
        self.folder = Path(self._temporary.name).resolve()
        self.copy = self.folder / "project"
        self._closed = False
        self._busy = threading.Lock()

    async def copy_project(self, project: Path) -> str:
        """Copy the files as they are on disk. If the copy falls short, say how."""
        return await asyncio.to_thread(self._copy, project.resolve())

    async def aclose(self) -> None:
        self._closed = True
        # Shielded: a second cancellation must not leave the folder behind.
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, self._remove))

    def _remove(self) -> None:
        with self._busy:
            self._temporary.cleanup()

    def _copy(self, project: Path) -> str:
        with self._busy:
            self.copy.mkdir()
            if Path.home().resolve().is_relative_to(project):
                return "No files were copied, as a home folder is no project"
            size = 0
            for count, path in enumerate(self._walk(project)):
                if count >= MAX_FILES or size >= MAX_BYTES:
                    return "The project is large: its deepest files were not copied"
                with suppress(OSError, RuntimeError):
                    size += _copy_one(path, project, self.copy)
            return ""

    def _walk(self, project: Path) -> Iterator[Path]:
        """Breadth first, so that a copy that is cut short still shows the project's shape."""
        folders = deque([(project, Ignores.above(project))])
        while folders:
            folder, ignores = folders.popleft()
            ignores = ignores.within(folder)
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if self._closed:
                        return
                    path, is_folder = Path(entry), entry.is_dir(follow_symlinks=False)
                    if path != self.folder and not _left_out(path, ignores, is_folder=is_folder):
                        yield path
                        if is_folder:
                            folders.append((path, ignores))


def _copy_one(path: Path, project: Path, copy: Path) -> int:
    """The bytes that were copied."""
    to = copy / path.relative_to(project)
    if path.is_symlink():
        # A link is aimed at the copy of its target, so none leads out.
        if (target := path.resolve()).is_relative_to(project):
            to.symlink_to(copy / target.relative_to(project))
    elif path.is_dir():
        to.mkdir()
    elif path.is_file() and (size := path.stat().st_size) <= MAX_FILE_BYTES:
        shutil.copy(path, to)
        return size
    return 0


def _left_out(path: Path, ignores: Ignores, *, is_folder: bool) -> bool:
    is_never = path.name.lower() in _NEVER or has_secret_name(path)
    return is_never or ignores.covers(path, is_folder=is_folder)
