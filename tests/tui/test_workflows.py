from roundtable_tui.reports.text.summary import card
from roundtable_tui.setup.run_options import RunOptions
from tests.support.app import SMALL, running
from tests.support.repository import THREE, builders, replying
from tests.support.table import OPTIONS, Seats, ballot, block, concern

HOSTILE = "[/] [@click=app.quit]整合性が最も重要です"


def approach(title):
    return {"title": title, "description": HOSTILE * 3, "risks": "It leaks.", "complexity": "low"}


async def test_five_split_ballots_come_to_the_person(server):
    offers = [block(options=[approach(f"{HOSTILE} {n}") for n in range(3)])]
    offers += [block(options=[approach(f"Other {n}")]) for n in range(4)]
    server.answer = builders({"cy": "B"}, options=offers)
    async with running("How?", choices=RunOptions("code", seats=THREE), size=SMALL) as table:
        await table.opens("Escalation")
        await table.sees("2 of 3 seats", "Choose G · Other 3")
        await table.press("escape")
        await table.sees("ballot 5 of 5", "4 more")
        await table.settle()
        await table.send("/proposals")
        await table.sees(f"{HOSTILE} 0", "Risks: It leaks.")
        await table.press("escape", "f2")
        await table.opens("Escalation")
        await table.pick("Write your own")
        await table.send("A leaky bucket")
        await table.sees("Planned: H · A leaky bucket", "Rollback", "/export")


async def test_a_conflict_shows_each_group_and_where_they_differ(server):
    server.answer = replying({"ann": "Use 3 shards.", "bob": "Use 4 shards.", "cy": HOSTILE})
    choices = RunOptions("quorum", seats=THREE, judge="none")
    async with running("How many?", choices=choices, size=SMALL) as table:
        await table.opens("Escalation")
        await table.sees("lab/bob: Use 4 shards.", "DIFFERENCES", HOSTILE)
        await table.pick("Choose B")
        await table.press("enter")
        await table.sees("Decided by you")
        await table.press("f3")
        await table.opens("Viewer")


async def test_a_merged_answer_is_shown_and_is_no_agreement(server):
    server.answer = replying({"ann": "Three.", "bob": "Four.", "cy": "Five.", "chair": "Some."})
    async with running(
        "How many?", choices=RunOptions("quorum", seats=THREE, synthesize=True)
    ) as t:
        await t.sees("Merged answer", "Some.", "Synthesizer", "Synthesized, not agreed")


async def test_the_gravest_risk_comes_first(server):
    risks = concern("A", "low", "It is slow."), concern("A", "high", "It leaks.")
    server.answer = Seats({"sam": ballot("A", *risks)})
    choices = RunOptions(algorithm="comprehensive_synthesis")
    async with running("Which?", OPTIONS, choices=choices) as table:
        await table.rest()
        listed = card(table.session, table.topic).parts["Risks"]
    assert [risk.partition(" (")[0] for risk in listed] == ["It leaks.", "It is slow."]
