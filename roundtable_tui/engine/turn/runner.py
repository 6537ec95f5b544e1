"""Run one turn to its end, through looks, retries, a window that is too small, and one repair."""

import asyncio
from dataclasses import replace
from typing import Any, NamedTuple

from roundtable_tui.config.settings import Limits
from roundtable_tui.diagnostics import save_traceback
from roundtable_tui.engine.budget import Budget
from roundtable_tui.engine.journal import Journal
from roundtable_tui.engine.models import Model, Models
from roundtable_tui.engine.turn.attempt import Attempt
from roundtable_tui.engine.turn.backoff import choose_wait
from roundtable_tui.engine.turn.caveats import (
    describe_missing_model,
    note_ignored_effort,
    note_unknown_price,
)
from roundtable_tui.engine.turn.looking import Looking
from roundtable_tui.engine.turn.quotations import QuotationChecker
from roundtable_tui.engine.turn.request import build_request
from roundtable_tui.engine.turn.unseen import note_server_truncation, note_shortened_sections
from roundtable_tui.errors import InputError
from roundtable_tui.providers.base import (
    ProviderError,
    Request,
    UnexpectedError,
    WindowExceeded,
)
from roundtable_tui.replies.errors import UnreadableReply
from roundtable_tui.replies.look import read_requests
from roundtable_tui.replies.scanning.prose import strip_thinking
from roundtable_tui.session.events import (
    AttemptEnding,
    AttemptLost,
    LookAsked,
    Noted,
    TurnFailed,
    TurnFinished,
    TurnStarted,
)
from roundtable_tui.session.option_ids import assign_option_ids
from roundtable_tui.session.records.parsed_replies import ParsedReply
from roundtable_tui.session.records.turns import LossCause
from roundtable_tui.text import clean, one_line
from roundtable_tui.workflows.prompts.prompt import Prompt
from roundtable_tui.workflows.steps import Ask
from roundtable_tui.workspace.project import Workspace
from roundtable_tui.workspace.secrets import mask_secrets

# Shortenable text of this size or less is dropped instead of being halved again.
_MIN_SHORTENABLE_CHARS = 400


class TurnContext(NamedTuple):
    """What all the turns of a session share."""

    journal: Journal
    models: Models
    budget: Budget
    limits: Limits
    workspace: Workspace
    # Held while the project is mapped, so that it is done once for all the seats.
    map_lock: asyncio.Lock


class _Call(NamedTuple):
    """What one attempt sends."""

    model: Model
    prompt: Prompt
    request: Request
    # Of the sections that were shortened to fit the model's window.
    cut_titles: list[str]
    # The prompt offers the project, so the reply may ask to look.
    is_looking: bool


class TurnRunner:
    """Runs one ask. All its progress except the retry count is in the log, so it can resume."""

    def __init__(self, ask: Ask, context: TurnContext) -> None:
        self._ask = ask
        self._journal = context.journal
        self._models = context.models
        self._budget = context.budget
        self._limits = context.limits
        self._topic = context.journal.session.topic_of_turn(ask.id)
        self._retries = 0
        session = context.journal.session
        self._quotations = QuotationChecker(ask, session, context.models, context.workspace)
        self._looking = Looking(
            ask, context.journal, context.workspace, context.map_lock, context.limits.looks
        )

    async def run(self) -> None:
        ask = self._ask
        if ask.seat.stands_for and not self._models.is_named(ask.seat.model):
            raise InputError(describe_missing_model(ask.seat))
        try:
            model = await self._models.prepare(ask.seat.model, self._journal.listener.on_progress)
        except ProviderError as error:
            started = self._next_attempt_started()
            failed = TurnFailed(turn=ask.id, attempt=started.attempt, error=_format_error(error))
            endings = await self._keep_what_was_said(failed, ask.prompt())
            await self._journal.record(started, *endings, *self._note_bug(error))
            return

        prompt = self._quotations.add_request(ask.prompt())
        while True:
            ending = await self._make_attempt(model, prompt)
            if isinstance(ending, LookAsked):
                self._retries = 0
            elif isinstance(ending, AttemptLost):
                await asyncio.sleep(ending.wait)
            else:
                return

    async def _make_attempt(self, model: Model, prompt: Prompt) -> AttemptEnding:
        """Make one call, and record how it ended. Time in the model's queue is not limited."""
        await self._looking.prepare(model.provider)
        async with model.queue:
            call = await self._prepare_call(model, prompt)
            async with self._budget.reserve(model, call.request, self._find_cut()) as allowance:
                started = self._next_attempt_started()
                attempt = Attempt(started.attempt, model, call.request, allowance)
                ending, notes = await self._run_attempt(attempt, call, started)
                self._budget.note_cost(model, ending.usage)
                endings = await self._keep_what_was_said(ending, call.prompt)
                if attempt.is_effort_ignored:
                    notes += note_ignored_effort(self._journal.session, model, call.request.effort)
                await self._journal.record(*notes, *endings)
        return ending

    async def _prepare_call(self, model: Model, prompt: Prompt) -> _Call:
        """Add the turn's looks and its repair to the prompt, and fit it to the model's window."""
        is_looking = self._looking.is_offered(model.provider)
        if is_looking:
            prompt = self._looking.extend(prompt, model.provider)
        if unreadable := self._find_unreadable_reply():
            prompt = prompt.for_repair(unreadable.text, unreadable.error)
        cut_titles: list[str] = []
        if model.max_shortenable_chars is not None:
            prompt, cut_titles = prompt.shorten_to(model.max_shortenable_chars)
        may_look = is_looking and not self._must_answer
        request = await self._build_request(model, prompt, may_look=may_look)
        return _Call(model, prompt, request, cut_titles, is_looking)

    async def _run_attempt(
        self, attempt: Attempt, call: _Call, started: TurnStarted
    ) -> tuple[AttemptEnding, list[Noted]]:
        """Record the start, stream and parse the reply, and return its ending with any notes."""
        model, prompt = call.model, call.prompt
        try:
            cuts = self._new_notes(note_shortened_sections(self._ask, call.cut_titles))
            caveats = note_unknown_price(self._journal.session, model, self._budget)
            await self._journal.record(*cuts, *caveats, started)
            await attempt.run(self._limits, self._journal.add_delta)
            look = self._parse_look(attempt, prompt) if call.is_looking else None
            ending = await self._quotations.check(look or await self._parse_reply(attempt, prompt))
            notes = self._check_prompt_arrived(model, call.request, attempt)
            if notes and prompt.can_split:
                return self._too_long(attempt), []
            return ending, notes
        except ProviderError as error:
            return self._handle_error(attempt, error, model, prompt), self._note_bug(error)
        except asyncio.CancelledError:
            await self._journal.record(self._attempt_lost(attempt, "interrupted"))
            raise

    async def _build_request(self, model: Model, prompt: Prompt, *, may_look: bool) -> Request:
        request = build_request(
            model, prompt, self._ask.id, is_repair=self._is_repair, may_look=may_look
        )
        return replace(request, effort=self._journal.session.effort or request.effort)

    @property
    def _is_repair(self) -> bool:
        return self._find_unreadable_reply() is not None

    @property
    def _must_answer(self) -> bool:
        """Whether the seat may look no more."""
        return self._is_repair or not self._looking.has_rounds_left

    def _find_unreadable_reply(self) -> AttemptLost | None:
        """Return the reply that is being repaired. It is in the log, so it outlasts a resume."""
        turn = self._journal.session.turn(self._ask.id)
        return turn.unreadable if turn else None

    def _find_cut(self) -> int:
        turn = self._journal.session.turn(self._ask.id)
        return turn.cut_at if turn else 0

    def _parse_look(self, attempt: Attempt, prompt: Prompt) -> AttemptEnding | None:
        """End an attempt whose reply asks to look. Returns None for any other reply."""
        is_last_call = self._must_answer
        requests = read_requests(attempt.text, prompt.reply_format, is_last_call=is_last_call)
        if not requests:
            return None
        if not is_last_call:
            return LookAsked(**self._ending_fields(attempt), requests=requests)
        if self._is_repair:
            return self._turn_failed(attempt, "It asked to look, though told to answer.")
        return self._attempt_lost(attempt, "unreadable", "it asks to look, and no look is left")

    async def _parse_reply(self, attempt: Attempt, prompt: Prompt) -> AttemptEnding:
        if not strip_thinking(attempt.text).strip():
            return self._turn_failed(attempt, "The model gave no reply, or only its thinking.")
        reply_format = prompt.reply_format
        if reply_format is None:
            return self._turn_finished(attempt, None)
        first = self._find_unreadable_reply()
        try:
            if first is None:
                return self._turn_finished(attempt, reply_format.read(attempt.text))
            return self._turn_finished(attempt, reply_format.read_repair(first.text, attempt.text))
        except UnreadableReply as problem:
            if first is None:
                return self._attempt_lost(attempt, "unreadable", str(problem))
            error = f"The reply could not be read, twice: {problem}."
            return TurnFailed(
                **self._ending_fields(attempt), error=error, concerns=problem.concerns
            )

    async def _keep_what_was_said(
        self, ending: AttemptEnding, prompt: Prompt
    ) -> list[Noted | AttemptEnding]:
        """A turn that fails still hands in its whole findings."""
        salvage = prompt.reply_format.salvage if prompt.reply_format else None
        if salvage and isinstance(ending, TurnFailed) and not ending.too_long:
            first = self._find_unreadable_reply()
            salvaged = salvage(first.text if first else "", ending.text)
            if salvaged.findings:
                ending = await self._quotations.check(
                    ending.model_copy(update={"salvaged": salvaged})
                )
        return await self._fall_back_on_first_reply(ending, prompt)

    async def _fall_back_on_first_reply(
        self, ending: AttemptEnding, prompt: Prompt
    ) -> list[Noted | AttemptEnding]:
        """If a repair call brought nothing, end the turn with what its first reply did hold."""
        first = self._find_unreadable_reply()
        if not isinstance(ending, TurnFailed) or ending.concerns or ending.too_long:
            return [ending]
        if first is None or prompt.reply_format is None or prompt.reply_format.is_optional:
            return [ending]
        try:
            reply = prompt.reply_format.read_repair(first.text, "")
        except UnreadableReply as problem:
            failed = ending.model_copy(update={"concerns": problem.concerns})
            return [await self._quotations.check(failed)]
        note = (
            f"{self._ask.seat.name}'s first vote counts, as its repair call failed: {ending.error}"
        )
        finished = TurnFinished(
            turn=ending.turn,
            attempt=ending.attempt,
            text=first.text,
            usage=ending.usage,
            reading=assign_option_ids(reply, self._topic),
        )
        return [Noted(text=note), await self._quotations.check(finished)]

    def _handle_error(
        self, attempt: Attempt, error: ProviderError, model: Model, prompt: Prompt
    ) -> AttemptEnding:
        if attempt.meter.is_cut_by_budget(error, attempt.reported_tokens):
            cut_at = attempt.meter.allowance.tokens or 0
            return AttemptLost(**self._ending_fields(attempt), cause="budget", cut_at=cut_at)
        message = _format_error(error)
        if isinstance(error, WindowExceeded) and _is_better_split(prompt):
            return self._too_long(attempt)
        if isinstance(error, WindowExceeded) and prompt.shortenable_chars:
            can_halve = prompt.shortenable_chars > _MIN_SHORTENABLE_CHARS
            model.limit_shortenable_chars(prompt.shortenable_chars // 2 if can_halve else 0)
            return self._attempt_lost(attempt, "error", message)

        wait = choose_wait(error, self._retries)
        if error.retryable and self._retries < self._limits.retries and wait is not None:
            self._retries += 1
            return self._attempt_lost(attempt, "error", message, wait)
        return self._turn_failed(attempt, message)

    def _new_notes(self, notes: list[Noted]) -> list[Noted]:
        """Drop the notes that only repeat what is already listed as unseen."""
        number = self._ask.id.question
        known = self._topic.conversation[number - 1].unseen if number else self._topic.unseen
        return [note for note in notes if any(item not in known for item in note.unseen)]

    def _check_prompt_arrived(
        self, model: Model, request: Request, attempt: Attempt
    ) -> list[Noted]:
        if not model.provider.counts_whole_prompt:
            return []
        return self._new_notes(note_server_truncation(self._ask, request, attempt.reported_tokens))

    def _note_bug(self, error: ProviderError) -> list[Noted]:
        """If the error is a bug and not a refusal, save its traceback and say where."""
        if not isinstance(error, UnexpectedError):
            return []
        where = save_traceback(error.traceback)
        return [Noted(text=f"{self._ask.seat.name} failed with an unexpected error. {where}")]

    def _next_attempt_started(self) -> TurnStarted:
        return TurnStarted(turn=self._ask.id, attempt=self._journal.session.attempts + 1)

    def _turn_finished(self, attempt: Attempt, reply: ParsedReply | None) -> TurnFinished:
        if reply is not None:
            reply = assign_option_ids(reply, self._topic)
        return TurnFinished(**self._ending_fields(attempt), reading=reply)

    def _turn_failed(self, attempt: Attempt, error: str) -> TurnFailed:
        return TurnFailed(**self._ending_fields(attempt), error=error)

    def _too_long(self, attempt: Attempt) -> TurnFailed:
        error = f"The prompt is too long for {self._ask.seat.model}, so it is split."
        return TurnFailed(**self._ending_fields(attempt), error=error, too_long=True)

    def _attempt_lost(
        self, attempt: Attempt, cause: LossCause, error: str = "", wait: float = 0
    ) -> AttemptLost:
        return AttemptLost(**self._ending_fields(attempt), cause=cause, error=error, wait=wait)

    def _ending_fields(self, attempt: Attempt) -> dict[str, Any]:
        return {
            "turn": self._ask.id,
            "attempt": attempt.number,
            "text": attempt.text,
            "usage": attempt.usage,
        }


def _is_better_split(prompt: Prompt) -> bool:
    """Tell whether what overflows the window is the workflow's own text, and not its background."""
    if not prompt.can_split or prompt.follow_ups:
        return False
    return 2 * prompt.shortenable_chars < len(prompt.render())


def _format_error(error: ProviderError) -> str:
    return one_line(clean(mask_secrets(error.message)), 1000)
