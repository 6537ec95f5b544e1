"""The replay screen: the stage, with a timeline in place of the prompt."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.session.events import TopicOpened
from roundtable_tui.tui.drawing.lines import Line
from roundtable_tui.tui.feed import FRAME_SECONDS
from roundtable_tui.tui.keys import describe_keys, make_binding
from roundtable_tui.tui.replay.playhead import Playhead
from roundtable_tui.tui.replay.timeline import Place, Step, Timeline
from roundtable_tui.tui.replay.track import Track
from roundtable_tui.tui.screens.session_screen import SessionScreen
from roundtable_tui.tui.widgets.stage import Stage

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp

_SPEEDS = (0.5, 1, 2, 4, 8, 16, 32)
_SKIP = 1 / 40


def _pair(word: str, actions: dict[str, str]) -> list[Binding]:
    """Two keys under one word in the footer."""
    group = Binding.Group(word, compact=True)
    return [replace(make_binding(id, action), group=group) for id, action in actions.items()]


async def run_replay(app: "RoundtableApp", name: str) -> bool:
    """Play a session until the person leaves. True if they left for a fork, which is now open."""
    store = app.driver.engine.store
    id = await store.resolve(name)
    log = await store.events(id)
    if not any(type(event) is TopicOpened for event in log):
        raise InputError(f"Nothing was asked in session {id}, so there is nothing to replay.")
    screen = Replay(app, id, Playhead(Timeline(log)))
    await app.push_screen_wait(screen)
    return screen.forked


class Replay(SessionScreen):
    AUTO_FOCUS = "Track"
    DEFAULT_CSS = "Replay Footer FooterLabel { background: transparent; }"
    BINDINGS = [
        make_binding("play", "play"),
        make_binding("play", "pause", "pause"),
        *_pair("turn", {"turn_back": "step('turn', False)", "turn_on": "step('turn', True)"}),
        *_pair("round", {"round_back": "step('round', False)", "round_on": "step('round', True)"}),
        *_pair("speed", {"slower": "speed(-1)", "faster": "speed(1)"}),
        make_binding("fork_here", "fork"),
        make_binding("close", "leave", "leave"),
        make_binding("close", "back", "timeline"),
        make_binding("transcript", "transcript", show=False),
        make_binding("rewind", "skip(-1)", show=False),
        make_binding("skip", "skip(1)", show=False),
        make_binding("start", "seek(0)", show=False),
        make_binding("end", "seek(1)", show=False),
        *(Binding(str(tenth), f"seek({tenth / 10})", show=False) for tenth in range(10)),
    ]

    def __init__(self, app: "RoundtableApp", id: str, playhead: Playhead) -> None:
        super().__init__(Stage(playhead.feed, self._advice))
        self.playhead = playhead
        self.playing = False
        self.forked = False
        self._app = app
        self._session = id
        self._track = Track(playhead, self._state)
        self._speed = _SPEEDS.index(1)
        self._ticked = 0.0
        self._is_forking = False

    def compose(self) -> ComposeResult:
        yield self.stage
        yield self._track
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self._timer = self.set_interval(FRAME_SECONDS, self._tick, pause=True)
        self._set_playing(not self.playhead.at_end)

    def _state(self) -> Line:
        state = "▶ Replay" if self.playing else "■ End" if self.playhead.at_end else "‖ Paused"
        speed = (f"  {_SPEEDS[self._speed]:g}×", "bold")
        return ((state, "primary bold"), speed, (f"  session {self._session}", "muted"))

    def _advice(self) -> str:
        key = describe_keys("fork_here", self._app.settings.bindings)
        return f"Press {key} to fork from here, and take it another way."

    def _set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing, self._ticked = playing, time.monotonic()
            (self._timer.resume if playing else self._timer.pause)()
            self.refresh_bindings()
        self._track.repaint()

    async def _tick(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        # It waits while the person reads something else.
        if self.playing and self.is_active:
            self.playhead.play(min(self._ticked - before, 1) * _SPEEDS[self._speed])
            await self._show()

    async def seek(self, place: Place) -> None:
        self.playhead.seek(place)
        await self._show()

    async def _show(self) -> None:
        if attempts := self.playhead.missing:
            try:
                pieces = await self._app.driver.engine.store.pieces(self._session, attempts)
            except RoundtableError as error:
                pieces = []
                self._set_playing(False)
                self.app.notify(str(error), severity="error")
            self.playhead.load(attempts, pieces)
        self._set_playing(self.playing and not self.playhead.at_end)
        self.stage.paint()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_away = self.focused not in (self._track, None)
        own = {"play": not self.playing, "pause": self.playing}
        own |= {"back": is_away, "leave": not is_away}
        return own[action] if action in own else super().check_action(action, parameters)

    async def action_play(self) -> None:
        if self.playhead.at_end:
            await self.action_seek(0)
        self._set_playing(True)

    def action_pause(self) -> None:
        self._set_playing(False)

    def action_speed(self, by: int) -> None:
        self._speed = min(max(self._speed + by, 0), len(_SPEEDS) - 1)
        self._track.repaint()

    async def action_step(self, step: Step, forwards: bool) -> None:
        self._set_playing(False)
        await self.seek(self.playhead.timeline.step(self.playhead.place, step, forwards=forwards))

    async def action_seek(self, share: float) -> None:
        await self.seek(self.playhead.timeline.place(share))

    async def action_skip(self, by: int) -> None:
        timeline, place = self.playhead.timeline, self.playhead.place
        target = timeline.place(timeline.share(place) + by * _SKIP)
        # Events of one instant have room on the line, but no moment lies between them.
        await self.seek(timeline.after(place.length + by) if target == place else target)

    async def on_track_sought(self, event: Track.Sought) -> None:
        await self.seek(event.place)

    def action_fork(self) -> None:
        self._set_playing(False)
        if not self._is_forking:
            self._is_forking = True
            self._app.run_in_worker(self._fork)

    async def _fork(self) -> None:
        try:
            await self._app.fork_session(self._session, self.playhead.place.length)
        finally:
            self._is_forking = False
        self.forked = True
        self.action_leave()

    def action_back(self) -> None:
        self._track.focus()

    def action_leave(self) -> None:
        if self.is_active and not self._is_forking:
            self.dismiss()
