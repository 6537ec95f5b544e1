"""Open the session store for the length of a command."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from roundtable_tui.config.paths import database_file
from roundtable_tui.store.sessions import Store

_Params = ParamSpec("_Params")
_Result = TypeVar("_Result")


def with_store(
    function: Callable[Concatenate[Store, _Params], Awaitable[_Result]],
) -> Callable[_Params, _Result]:
    """Turn an async function that takes the store first into a blocking one that opens it."""

    @wraps(function)
    def run_blocking(*args: _Params.args, **kwargs: _Params.kwargs) -> _Result:
        async def call_with_store() -> _Result:
            async with Store(database_file()) as store:
                return await function(store, *args, **kwargs)

        return asyncio.run(call_with_store())

    return run_blocking
