"""Holds a session to its budget, counting the calls in flight."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from roundtable_tui.config.settings import Limits
from roundtable_tui.providers.base import Price, TokenUsage
from roundtable_tui.session.events import Usage
from roundtable_tui.session.state import Session

_CHARACTERS_PER_TOKEN = 4
_USUAL_REPLY_TOKENS = 500


class BudgetReached(Exception):
    """The next call would pass the budget, and no call is in flight."""


def estimate(prompt_length: int, reply_length: int = _USUAL_REPLY_TOKENS * 4) -> TokenUsage:
    """Tokens from characters, before a call or where a provider reports none."""
    return TokenUsage(prompt_length // _CHARACTERS_PER_TOKEN, reply_length // _CHARACTERS_PER_TOKEN)


def usage_of(spent: TokenUsage, price: Price | None) -> Usage:
    cost = spent.cost_usd
    if cost is None and price:
        cost = spent.prompt_tokens * price.prompt + spent.reply_tokens * price.reply
    tokens = spent.prompt_tokens + spent.reply_tokens
    return Usage(calls=1, tokens=tokens, priced_usd=cost or 0, unpriced=int(cost is None))


class Budget:
    def __init__(self, session: Session, limits: Limits) -> None:
        self._session = session
        self._limits = limits
        self._in_flight: list[Usage] = []
        self._landed = asyncio.Event()

    @asynccontextmanager
    async def reserve(self, expected: Usage) -> AsyncIterator[None]:
        """Set aside a call's expected usage. Its real usage must be recorded before leaving."""
        while excess := self._excess(expected):
            if not self._in_flight:
                raise BudgetReached(excess)
            # The calls in flight may turn out cheaper than was set aside for them.
            self._landed.clear()
            await self._landed.wait()
        self._in_flight.append(expected)
        try:
            yield
        finally:
            self._in_flight.remove(expected)
            self._landed.set()

    def _excess(self, expected: Usage) -> str | None:
        session, limits = self._session, self._limits
        usd = limits.budget_usd if session.budget_usd is None else session.budget_usd
        tokens = limits.budget_tokens if session.budget_tokens is None else session.budget_tokens
        calls = [session.usage, *self._in_flight, expected]
        if usd is not None and sum(call.priced_usd for call in calls) > usd:
            spent = session.usage.priced_usd
            return f"The next call would pass the budget of ${usd:g} (${spent:.2f} is spent)."
        if tokens is not None and sum(call.tokens for call in calls) > tokens:
            used = session.usage.tokens
            return f"The next call would pass the budget of {tokens:,} tokens ({used:,} are used)."
        return None
