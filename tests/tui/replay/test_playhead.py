import random
from copy import deepcopy

import pytest

from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.session import events as e
from roundtable_tui.setup.demo import demo_route, demo_start
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.replay.playhead import Playhead
from roundtable_tui.tui.replay.timeline import LONGEST_WAIT, Timeline
from tests.support.records import Record


def state(feed):
    """All that the screen draws from, but for streamed text."""
    return feed.session, feed.notes, feed.latest, feed.story, feed.count, list(feed.streams)


class Witness(Feed):
    """A live feed that remembers how it stood after each event."""

    def __init__(self):
        super().__init__()
        self.states, self.heard = {}, []

    def on_event(self, event):
        super().on_event(event)
        unchanging = {id(each): each for each in self.session.log}
        self.states[len(self.session.log)] = deepcopy(state(self), unchanging)

    def on_delta(self, piece):
        super().on_delta(piece)
        self.heard.append(piece)

    def said(self, attempt, now):
        own = (p for p in self.heard if (p.attempt, p.kind) == (attempt, "text"))
        return "".join(piece.text for piece in own if piece.at <= now)


@pytest.mark.parametrize("workflow", ["debate", "code", "team", "quorum", "loop"])
async def test_every_point_of_a_replay_is_as_it_was_live_however_it_is_reached(workflow):
    live, (events, question) = Witness(), demo_start(workflow)
    async with Engine(Settings()) as engine:
        opening = [*events, e.ApprovalSet(scope="run")]
        async with engine.start(opening, live, demo_route(workflow, pace=0)) as run:
            await run.submit(await engine.message_events(run, question))
            await run.wait_until_idle()
        timeline = Timeline(await engine.store.events(run.id))
        playhead, streamed = Playhead(timeline), set()

        async def check():
            attempts = playhead.missing
            playhead.load(attempts, await engine.store.pieces(run.id, attempts))
            assert state(playhead.feed) == live.states[playhead.place.length]
            for attempt, stream in playhead.feed.streams.items():
                assert stream.text == live.said(attempt, playhead.place.now)
                streamed.add(stream.text)

        every = [timeline.after(n) for n in range(timeline.first, len(timeline.log) + 1)]
        chance = random.Random(1)
        between = [timeline.place(chance.random()) for _ in range(60)]
        for place in (*every, *reversed(every), *chance.sample(every, len(every)), *between):
            playhead.seek(place)
            await check()
        playhead.seek(every[0])
        while not playhead.at_end:
            playhead.play((every[-1].now - every[0].now) / 100)
            await check()
    assert len(streamed) > 1


def one_reply(*, starts, ends):
    record = Record()
    record.ask()
    at, turn = record.session.log[-1].at, record.session.topic.turn_id("draft", "Sam")
    started = e.TurnStarted(at=at + starts, turn=turn, attempt=1)
    finished = e.TurnFinished(at=at + ends, turn=turn, attempt=1, text="one two three")
    return Playhead(Timeline([*record.session.log, started, finished])), at


def test_text_comes_at_its_pace_and_a_long_silence_is_cut_short():
    playhead, at = one_reply(starts=0, ends=601)
    playhead.play(0)
    words = {1: "one", 2: " two", 600: " three"}
    playhead.load([1], [e.StreamDelta(1, at + when, "text", word) for when, word in words.items()])
    seen = []
    for seconds in (0.5, 0.5, 1, LONGEST_WAIT - 0.5, 0.5):
        playhead.play(seconds)
        seen.append(playhead.feed.streams[1].text)
    assert seen == ["", "one", "one two", "one two", "one two three"]
    playhead.play(1)
    assert playhead.at_end


def test_a_clock_that_was_set_back_loses_no_event():
    playhead, _ = one_reply(starts=1, ends=-500)
    playhead.play(1)
    assert playhead.feed.session.log == playhead.timeline.log


def debate(*rounds):
    record = Record()
    record.ask()
    for votes in rounds:
        record.round(votes)
    return record


def test_marks_tell_ballots_changes_switches_escalations_and_rulings():
    record = debate("AABB", "AABB", "ABBA")
    record.add(e.AlgorithmSwitched(algorithm=record.session.algorithm))
    record.rule("A")
    kinds = [mark.kind for mark in Timeline(record.session.log).marks]
    assert kinds[8:13] == ["ballot", "changed", "ballot", "changed", "escalated"]
    assert kinds[-2:] == ["switch", "ruling"]


def test_steps_visit_the_same_stops_in_both_directions():
    timeline = Timeline(debate("AABB", "AAAA").session.log)
    for step, count in (("round", 2), ("turn", 9)):
        places = [timeline.after(0)]
        while (place := timeline.step(places[-1], step, forwards=True)) != places[-1]:
            places.append(place)
        assert len(places) == count + 1
        assert [timeline.step(p, step, forwards=False) for p in places] == [places[0], *places[:-1]]


def test_going_back_in_a_long_session_folds_only_a_little(monkeypatch):
    timeline = Timeline(debate(*["AABB"] * 100).session.log)
    playhead, heard = Playhead(timeline), []
    playhead.seek(timeline.place(1))
    monkeypatch.setattr(playhead.feed, "on_event", heard.append)
    playhead.seek(timeline.place(0.9))
    assert len(heard) < len(timeline.log) / 30
