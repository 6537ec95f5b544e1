"""A child process that cannot outlive us, and neither can anything that it starts."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

_GRACE_SECONDS = 1
_TIDYING_SECONDS = 0.25
_STDERR_KEPT = 8192
_UNREAD_PIECES = 16
# Its input ends when we do, even by SIGKILL, which no handler of ours would see.
_GUARD = 'read _; kill -s TERM -- "-$0"; /bin/sleep 1; kill -s KILL -- "-$0"'


class Child(asyncio.SubprocessProtocol):
    """It leads a session of its own, so it has no terminal to print to or get Ctrl+C from."""

    def __init__(self) -> None:
        self._output: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._exited = asyncio.Event()
        self._closed = asyncio.Event()
        self._is_stopping = False
        self._guard: subprocess.Popen[bytes] | None = None
        self._stderr = b""

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        folder: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Self:
        loop = asyncio.get_running_loop()
        starting = asyncio.ensure_future(
            loop.subprocess_exec(cls, *command, cwd=folder, env=env, start_new_session=True)
        )
        try:
            return (await asyncio.shield(starting))[1]
        except asyncio.CancelledError:
            # asyncio would kill it outright, though it may be at work already.
            with suppress(OSError):
                await (await starting)[1].stop()
            raise

    @property
    def pid(self) -> int:
        return self._transport.get_pid()

    @property
    def status(self) -> int | None:
        """Its exit status, or None while it runs."""
        return self._transport.get_returncode()

    @property
    def stderr(self) -> str:
        """The end of what it wrote there."""
        return self._stderr.decode(errors="replace")

    def write(self, data: bytes, *, last: bool = False) -> None:
        stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        if not stdin.is_closing():
            stdin.write(data)
            if last:
                stdin.close()

    async def read(self) -> bytes | None:
        """Its next output: empty when it wrote only to stderr, and None once it has ended."""
        if self._output.empty():
            self._stdout().resume_reading()
        return await self._output.get()

    async def stop(self) -> None:
        """End its process group: first by asking, so that a CLI can end its own tools."""
        if self._exited.is_set():
            self._transport.close()
            return
        self._is_stopping = True
        try:
            self._signal(force=False)
            await _wait(self._exited, _GRACE_SECONDS)
            # Its own children get a moment too: one of git's must remove its lock file.
            await _wait(self._closed, _TIDYING_SECONDS)
            self._signal(force=True)
            await _wait(self._exited, _GRACE_SECONDS)
        except BaseException:
            self._signal(force=True)
            raise
        finally:
            self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        if sys.platform != "win32":
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, str(self.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd == 1:
            self._output.put_nowait(data)
            if self._output.qsize() > _UNREAD_PIECES:
                self._stdout().pause_reading()
        else:
            self._stderr = (self._stderr + data)[-_STDERR_KEPT:]
            if self._output.empty():
                self._output.put_nowait(b"")

    def process_exited(self) -> None:
        if not self._is_stopping:
            self._signal(force=True)
        if self._guard:
            with self._guard:
                self._guard.kill()
        self._exited.set()
        self._close_when_read()

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport.close()
        self._closed.set()
        self._output.put_nowait(None)

    def _close_when_read(self, waited: bool = False) -> None:
        """A daemon that left the group may hold the pipes open for ever."""
        if waited and self._output.empty():
            self._transport.close()
        elif not self._transport.is_closing():
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._close_when_read, True)

    def _stdout(self) -> asyncio.ReadTransport:
        return cast(asyncio.ReadTransport, self._transport.get_pipe_transport(1))

    def _signal(self, *, force: bool) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._transport.kill()
            else:
                os.killpg(self.pid, signal.SIGKILL if force else signal.SIGTERM)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
