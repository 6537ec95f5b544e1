"""Runs a module of ours in a child process, so that its library never stalls the screen.

The module's calls are coroutines that take `send` and then their arguments. Many run at once over
one pair of pipes. Both ends are this file, which is why they may exchange pickles.
"""

import asyncio
import importlib
import itertools
import os
import pickle
import struct
import sys
import threading
from collections.abc import AsyncGenerator, Callable
from functools import partial
from typing import Any

from roundtable_tui.child import Child
from roundtable_tui.providers.base import ProviderError
from roundtable_tui.providers.errors import as_provider_error, sanitize
from roundtable_tui.providers.masking import keys_in_environment

Send = Callable[[object], None]
_LENGTH = struct.Struct("!I")


class Worker:
    """The parent's end. The process starts with the first call, and again after it has died."""

    def __init__(self, title: str, module: str) -> None:
        self._title = title
        self._module = module
        self._starting = asyncio.Lock()
        self._numbers = itertools.count()
        self._calls: dict[int, asyncio.Queue[Any]] = {}
        self._running: tuple[Child, asyncio.Task[None]] | None = None

    @property
    def pid(self) -> int | None:
        """None unless the process runs."""
        return self._running[0].pid if self._running and self._running[0].status is None else None

    async def call(self, name: str, *arguments: object) -> AsyncGenerator[Any, None]:
        """Whatever the call sends. Closing this cancels it."""
        child = await self._child()
        number = next(self._numbers)
        sent = self._calls[number] = asyncio.Queue()
        try:
            child.write(pickle.dumps((number, name, arguments)))
            while (value := await sent.get()) is not None:
                if isinstance(value, ProviderError):
                    raise value
                yield value
        finally:
            del self._calls[number]
            child.write(pickle.dumps((number, None, ())))

    async def aclose(self) -> None:
        async with self._starting:
            if self._running:
                child, listening = self._running
                await child.stop()
                await asyncio.wait([listening])
                self._running = None

    async def _child(self) -> Child:
        async with self._starting:
            if self._running and self.pid is None:
                await asyncio.wait([self._running[1]])
                self._running = None
            if self._running is None:
                # -P: a file in the project must not stand in for a library.
                child = await Child.start([sys.executable, "-P", "-m", __name__, self._module])
                self._running = child, asyncio.create_task(self._listen(child))
            return self._running[0]

    async def _listen(self, child: Child) -> None:
        unread = bytearray()
        try:
            while (data := await child.read()) is not None:
                unread += data
                while len(unread) >= _LENGTH.size:
                    end = _LENGTH.size + _LENGTH.unpack_from(unread)[0]
                    if len(unread) < end:
                        break
                    number, value = pickle.loads(unread[_LENGTH.size : end])
                    del unread[:end]
                    if number in self._calls:
                        self._calls[number].put_nowait(value)
        finally:
            await child.stop()
            last = sanitize(child.stderr.strip().rpartition("\n")[2], keys_in_environment())
            message = f"{self._title} stopped with status {child.status}. {last}".strip()
            for sent in self._calls.values():
                sent.put_nowait(ProviderError(message, retryable=True))


class _Server:
    """The child's end."""

    def __init__(self, module: str) -> None:
        # Libraries print and prompt, so the pipes move to where they cannot.
        self._calls = os.fdopen(os.dup(0), "rb")
        self._values = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._sending = threading.Lock()
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._read, daemon=True).start()
        self._module = importlib.import_module(module)

    def run(self) -> None:
        self._loop.run_forever()

    def _read(self) -> None:
        try:
            while True:
                self._loop.call_soon_threadsafe(self._take, *pickle.load(self._calls))
        finally:
            os._exit(0)

    def _take(self, number: int, name: str | None, arguments: tuple[object, ...]) -> None:
        if name:
            send = partial(self._send, number)
            self._tasks[number] = self._loop.create_task(self._answer(name, send, arguments))
        else:
            self._tasks.pop(number).cancel()

    async def _answer(self, name: str, send: Send, arguments: tuple[object, ...]) -> None:
        try:
            await getattr(self._module, name)(send, *arguments)
        except Exception as error:
            send(as_provider_error(error))
        else:
            send(None)

    def _send(self, number: int, value: object) -> None:
        data = pickle.dumps((number, value))
        with self._sending:
            self._values.write(_LENGTH.pack(len(data)) + data)
            self._values.flush()


if __name__ == "__main__":
    _Server(sys.argv[1]).run()
