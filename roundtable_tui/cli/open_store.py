"""Gives a command the store, for as long as it runs."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from roundtable_tui.config.paths import database_file
from roundtable_tui.store.sessions import Store

_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")


def with_store(
    work: Callable[Concatenate[Store, _Given], Awaitable[_Result]],
) -> Callable[_Given, _Result]:
    """A plain function that runs `work` with the open store as its first argument."""

    @wraps(work)
    def run(*args: _Given.args, **kwargs: _Given.kwargs) -> _Result:
        async def opened() -> _Result:
            async with Store(database_file()) as store:
                return await work(store, *args, **kwargs)

        return asyncio.run(opened())

    return run
