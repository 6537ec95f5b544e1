"""The disposable copy of the project in which a debating agent CLI runs."""

import asyncio
import shutil
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from roundtable_tui.providers.errors import permanent_error
from roundtable_tui.workspace.decoding import decode_text
from roundtable_tui.workspace.files import walk_folder
from roundtable_tui.workspace.secrets import has_secret_name, mask_content

MAX_FILES = 20_000
MAX_BYTES = 200 * 2**20
MAX_FILE_BYTES = 5 * 2**20
_BULKY_FOLDERS = ".hg .svn .jj node_modules .venv __pycache__"
# An agent CLI obeys these, so a cloned repository could run a hook or a server through them.
_CLI_SETTINGS = ".claude .codex .gemini .opencode .augment .mcp.json opencode.json opencode.jsonc"
_NEVER_COPIED = frozenset(f"{_BULKY_FOLDERS} {_CLI_SETTINGS}".split())


class ScratchFolder:
    """A private temporary folder for one run of an agent CLI. `aclose` removes it."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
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
        self._is_closed = False
        # Copying and removal run in threads, and must not overlap.
        self._lock = threading.Lock()

    async def copy_project(self, project: Path) -> str:
        """Copy the files with secrets masked. Return a notice if the copy is partial, or ""."""
        return await asyncio.to_thread(self._copy_tree, project.resolve())

    async def aclose(self) -> None:
        self._is_closed = True
        # Shielded, so that a second cancellation cannot leave the folder behind.
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, self._remove))

    def _remove(self) -> None:
        with self._lock:
            self._temporary.cleanup()

    def _copy_tree(self, project: Path) -> str:
        with self._lock:
            self.copy.mkdir()
            if Path.home().resolve().is_relative_to(project):
                return "No files were copied, as a home folder is no project"
            entry_count = 0
            total_bytes = 0
            for path, status in walk_folder(project, exclude=self._is_excluded):
                if self._is_closed:
                    break
                if status == "unreadable" and path == project:
                    return "No files were copied, as the project cannot be listed"
                if status != "included":
                    continue
                if entry_count >= MAX_FILES or total_bytes >= MAX_BYTES:
                    return "The project is large: its deepest files were not copied"
                entry_count += 1
                # Resolving a loop of links raises RuntimeError.
                with suppress(OSError, RuntimeError):
                    total_bytes += _copy_entry(path, project, self.copy, self._keys)
            return ""

    def _is_excluded(self, path: Path) -> bool:
        # The scratch folder itself is inside the project if TMPDIR is.
        return path == self.folder or path.name.lower() in _NEVER_COPIED or has_secret_name(path)


def _copy_entry(path: Path, project: Path, copy: Path, keys: Sequence[str]) -> int:
    """Copy one file, link or empty folder, and return the number of bytes copied."""
    destination = copy / path.relative_to(project)
    if path.is_symlink():
        # Point the link at the copy of its target, so that no link leads out of the copy.
        target = path.resolve()
        if target.is_relative_to(project):
            destination.symlink_to(copy / target.relative_to(project))
    elif path.is_dir():
        destination.mkdir()
    elif path.is_file():
        size = path.stat().st_size
        if size <= MAX_FILE_BYTES:
            destination.write_bytes(_mask_file(path.read_bytes(), keys))
            shutil.copymode(path, destination)
            return size
    return 0


def _mask_file(raw: bytes, keys: Sequence[str]) -> bytes:
    """Mask a file's secrets, and keep every other byte."""
    # Secrets are ASCII, which only UTF-16 and UTF-32 write in their own way, with zero bytes.
    if b"\0" in raw and (wide := decode_text(raw)):
        return mask_content(wide.text, keys).encode(wide.encoding)
    text = raw.decode(errors="surrogateescape")
    return mask_content(text, keys).encode(errors="surrogateescape")
