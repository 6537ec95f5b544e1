"""Takes one turn to its end: through retries, a window that is too small, and one repair."""

import asyncio
import random
from dataclasses import replace
from typing import Any, NamedTuple

from roundtable_tui.config.settings import Limits
from roundtable_tui.engine.budget import Budget, estimate, usage_of
from roundtable_tui.engine.journal import Journal
from roundtable_tui.engine.models import Model, Models
from roundtable_tui.engine.turn.attempt import Attempt
from roundtable_tui.providers.base import Message, ProviderError, Request, WindowExceeded
from roundtable_tui.replies.prose import UnreadableReply, strip_thinking
from roundtable_tui.session.events import (
    AttemptLost,
    Event,
    LossCause,
    Noted,
    TurnFailed,
    TurnFinished,
    TurnStarted,
)
from roundtable_tui.text import clean, mask_secrets, one_line
from roundtable_tui.workflows.prompts.prompt import Prompt
from roundtable_tui.workflows.steps import Ask

_FIRST_WAIT = 0.5
_LONGEST_WAIT = 120
_LEAST_ROOM = 400


class TurnContext(NamedTuple):
    """What all the turns of a session share."""

    journal: Journal
    models: Models
    budget: Budget
    limits: Limits


class TurnRunner:
    """Everything but the count of retries is read from the log, so a resumed turn goes on."""

    def __init__(self, ask: Ask, means: TurnContext) -> None:
        self._ask = ask
        self._journal, self._models, self._budget, self._limits = means
        self._retries = 0

    async def take(self) -> None:
        ask, journal = self._ask, self._journal
        try:
            model = await self._models.ready(ask.seat.model, journal.listener.on_progress)
        except ProviderError as error:
            started = self._started()
            failed = TurnFailed(turn=ask.id, attempt=started.attempt, error=_words(error))
            await journal.record(started, failed)
            return
        whole = ask.prompt()
        while isinstance(ending := await self._attempt(model, whole), AttemptLost):
            await asyncio.sleep(ending.wait)

    def _started(self) -> TurnStarted:
        return TurnStarted(turn=self._ask.id, attempt=self._journal.session.attempts + 1)

    async def _attempt(self, model: Model, whole: Prompt) -> Event:
        """Make one call, and record how it ended. Time in our own queue is not limited."""
        ask, journal = self._ask, self._journal
        turn = journal.session.turn(ask.id)
        unreadable = turn.unreadable if turn else None
        if unreadable:
            whole = whole.repairing(unreadable.text, unreadable.error)
        async with model.queue:
            prompt, cut = (whole, []) if model.room is None else whole.fitted(model.room)
            # A model that needs a schema is so small that it would copy the example.
            text = prompt.text(with_example=not model.provider.needs_schema)
            request = Request(
                model.name,
                (Message("system", prompt.system), Message("user", text)),
                label=ask.id.label,
            )
            if prompt.form and (unreadable or model.provider.needs_schema):
                request = replace(request, schema=prompt.form.schema)
            request = await self._request(request)
            expected = usage_of(estimate(request.length), model.price)
            async with self._budget.reserve(expected):
                started = self._started()
                attempt = Attempt(started.attempt, model, request)
                try:
                    await journal.record(*self._cut_note(cut), started)
                    await attempt.run(self._limits, journal.stream)
                    ending = await self._read(attempt, prompt, may_repair=not unreadable)
                except ProviderError as error:
                    ending = self._after_error(attempt, error, model, prompt)
                except asyncio.CancelledError:
                    await journal.record(self._lost(attempt, "interrupted"))
                    raise
                await journal.record(ending)
        return ending

    async def _request(self, request: Request) -> Request:
        """The last word on a request, just before it is made."""
        return request

    async def _read(self, attempt: Attempt, prompt: Prompt, *, may_repair: bool) -> Event:
        if not strip_thinking(attempt.text).strip():
            return self._failed(attempt, "The model gave no reply, or only its thinking.")
        try:
            reading = prompt.form.read(attempt.text) if prompt.form else None
        except UnreadableReply as problem:
            if may_repair:
                return self._lost(attempt, "unreadable", str(problem))
            return self._failed(attempt, f"The reply could not be read, twice: {problem}.")
        return TurnFinished(**self._account(attempt), reading=reading)

    def _after_error(
        self, attempt: Attempt, error: ProviderError, model: Model, prompt: Prompt
    ) -> Event:
        if isinstance(error, WindowExceeded) and (background := prompt.background()):
            room = background // 2 if background > _LEAST_ROOM else 0
            model.room = room if model.room is None else min(room, model.room)
            return self._lost(attempt, "error", _words(error))
        backed_off = _FIRST_WAIT * 2**self._retries * random.uniform(1, 1.5)
        wait = min(backed_off, _LONGEST_WAIT) if error.retry_after is None else error.retry_after
        if not error.retryable or self._retries >= self._limits.retries or wait > _LONGEST_WAIT:
            return self._failed(attempt, _words(error))
        self._retries += 1
        return self._lost(attempt, "error", _words(error), wait)

    def _cut_note(self, titles: list[str]) -> list[Event]:
        """Tells the person what a model did not see, once for each topic."""
        text = (
            f"{self._ask.seat.model} has too small a window for all of topic {self._ask.id.topic}, "
            f"so these were shortened for it: {one_line('; '.join(titles), 600)}."
        )
        log = self._journal.session.log
        if not titles or any(isinstance(each, Noted) and each.text == text for each in log):
            return []
        return [Noted(text=text)]

    def _account(self, attempt: Attempt) -> dict[str, Any]:
        number, text, usage = attempt.number, attempt.text, attempt.usage
        return {"turn": self._ask.id, "attempt": number, "text": text, "usage": usage}

    def _lost(
        self, attempt: Attempt, cause: LossCause, error: str = "", wait: float = 0
    ) -> AttemptLost:
        return AttemptLost(**self._account(attempt), cause=cause, error=error, wait=wait)

    def _failed(self, attempt: Attempt, error: str) -> TurnFailed:
        return TurnFailed(**self._account(attempt), error=error)


def _words(error: ProviderError) -> str:
    return one_line(clean(mask_secrets(error.message)), 1000)
