"""Sessions written event by event and judged by the real judge, for what reads a record."""

from roundtable_tui.config.algorithms.load import load_algorithm
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.facts import Constraint, Ruling
from roundtable_tui.consensus.judge import judge
from roundtable_tui.session import events as e
from roundtable_tui.session.fold import apply
from roundtable_tui.session.parsed_replies import Answer, Ballot, Proposal, RaisedConcern
from roundtable_tui.session.table import Seat, Table
from roundtable_tui.workflows.registry import session_from_log

PANELS = {"Sam": "security", "Morgan": "architecture", "Alex": "ux", "Pat": "product"}
TABLE = Table(
    seats=tuple(Seat(name=name, model="lab/m", panel=panel) for name, panel in PANELS.items()),
    moderator=Seat(name="Moderator", model="lab/m"),
)
START = 1_790_000_000.0


class Record:
    """A session with its pieces. Each method adds to it and returns it."""

    def __init__(self, algorithm="democratic_majority", at=START, table=TABLE, **start):
        if isinstance(algorithm, str):
            algorithm = load_algorithm(algorithm)
        self.at, self.pieces = at, []
        self.session = session_from_log(
            [e.SessionStarted(at=at, table=table, algorithm=algorithm, **start)]
        )

    def add(self, event):
        self.at += 1
        apply(self.session, event.model_copy(update={"at": self.at}))
        return self

    def ask(self, question="Where should auth tokens live?", options=("localStorage", "Cookies")):
        proposals = tuple(Proposal(title=title) for title in options)
        return self.add(e.TopicOpened(question=question, options=proposals))

    def turn(self, task, seat, text, reading=None, subject="", error=None):
        id, attempt = self.session.topic.turn_id(task, seat, subject), self.session.attempts + 1
        self.add(e.TurnStarted(turn=id, attempt=attempt))
        if error:
            return self.add(e.TurnFailed(turn=id, attempt=attempt, error=error))
        self.pieces.append(e.StreamDelta(attempt, self.at + 0.1, "text", text[:5]))
        self.pieces.append(e.StreamDelta(attempt, self.at + 0.7, "text", text[5:]))
        usage = e.Usage(calls=1, tokens=100, unpriced=1)
        return self.add(
            e.TurnFinished(turn=id, attempt=attempt, text=text, reading=reading, usage=usage)
        )

    def round(self, votes="AAAA", says="That is simplest.", concern=None):
        """One letter a seat; `-` is a seat that fails. The concern is Sam's, against A."""
        self.add(e.RoundOpened())
        for seat, vote in zip(self.session.table.seats, votes, strict=True):
            raised = ()
            if concern and seat.name == "Sam":
                raised = (RaisedConcern(option="A", severity="high", text=concern),)
            ballot = Ballot(vote=vote, confidence="high", reasoning=says, concerns=raised)
            error = "401: invalid key" if vote == "-" else None
            self.turn("ballot", seat.name, says, ballot, error=error)
        return self.judge()

    def mitigate(self, text):
        answer = Answer(response="mitigation", text=text)
        return self.turn("exchange", "Alex", text, answer, subject="c1/1").judge()

    def rule(self, option, reason=""):
        return self.add(e.PersonRuled(ruling=Ruling(option=option, reason=reason))).judge()

    def judge(self):
        topic = self.session.topic
        verdict = judge(self.session.algorithm_of(topic), self.session.facts(topic))
        return self.add(e.Judged(verdict=verdict))

    async def keep(self, store, id=None):
        id = id or await store.new_id()
        await store.append(id, self.session, self.session.log, self.pieces)
        return id


def mitigated(**start):
    """Decided for A in round 2, with Sam's dissent, a condition, and Pat's seat failed."""
    record = Record(**start).ask().round("BBA-")
    record.round("BAAA", concern="Script injection can read it")
    return record.mitigate("Ship a strict content security policy")


def hostile(text):
    """A session with this text wherever a person, a model or a file can put any."""
    seats = (*TABLE.seats[:3], Seat(name=text, model=text, panel=text, persona=text))
    constraints = (Constraint(name=text, value=text),)
    table = Table(name=text, seats=seats, moderator=TABLE.moderator, constraints=constraints)
    record = Record(Algorithm(name=text), table=table).ask(text, [text, "Cookies"])
    record.add(e.PersonSpoke(text=text, attachments=(e.Attachment(path=text, content=text),)))
    record.round("BAAA", says=text, concern=text).mitigate(text).add(e.Noted(text=text))
    return record.turn("draft", text, "", error=text).rule("B", text)
