"""A review in the app: its findings as they come, ruling on them, and having them fixed."""

import threading
from pathlib import Path

import pytest
from textual import events

from roundtable_tui.session.records.material import Omission
from roundtable_tui.setup.demo import demo_route
from tests.support.app import IDLE, LARGE, SMALL, make_app, running_app
from tests.support.mock_server import Reply
from tests.support.repository import Agent, commit_files, git, make_repository, session_branches
from tests.support.reviews import CODE, PANELS, ReviewSeats, finding, make_brief, task_of
from tests.support.table import block, seat_table

MARKUP = "[red]It logs[/] the card \x1b[31m日本語"
UNREAD = (Omission(path=".env", reason="it is a secret file"),)
both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])


def few_findings():
    """F1 is confirmed and merged, F2 is disputed, and F3 is refuted."""
    finds = {
        "kai": [finding("It overdraws"), finding("It never ends", "low", "retry_forever")],
        "sam": [finding("It overdraws (again)", "medium"), finding(MARKUP, quote="account.card")],
    }
    votes = {
        "kai": _votes(F2="unsure"),
        "sam": _votes(F3="refute"),
        "noor": _votes(F1="confirm", F2="refute", F3="refute"),
    }
    return ReviewSeats(finds, votes)


def _votes(**votes):
    cast = [{"finding": id, "vote": vote, "reasoning": f"I {vote}."} for id, vote in votes.items()]
    return block(votes=cast)


@pytest.fixture(autouse=True)
def _seated(server):
    seat_table(server, PANELS)
    server.answer = few_findings()


async def test_the_list_fills_merges_and_takes_votes_as_the_seats_answer(server, hold):
    seats = few_findings()
    holds = {("noor", "find"): hold, ("noor", "examine"): threading.Event()}
    server.answer = lambda call: Reply(seats(call), hold=holds.get((call.model, task_of(call))))
    async with running_app(review=make_brief(unread=UNREAD), size=SMALL) as user:
        await user.wait_for_text("4 raised, not merged yet", "It overdraws (again)", "Unread 1")
        await user.press("tab", "y", "enter")
        await user.wait_for_text("raised by", "account.balance -= amount")
        hold.set()
        await user.wait_until(lambda: user.topic.parts)
        await user.press("right", "escape")
        await user.wait_for_text("3, merged from 4", "?✓·", "Cross-examine")
        assert "disputed" not in user.text()
        holds["noor", "examine"].set()
        await user.wait_for_text("Blocked: 1 confirmed finding", "1 refuted finding", "Unread 1")
        assert "It never ends" not in user.text()
        assert "[red]It logs[/] the card" in user.text()


async def test_keys_rule_on_findings_and_the_gate_follows(server, native_clipboard):
    async with running_app(review=make_brief(), size=SMALL) as user:
        await user.wait_until_idle()
        calls = len(server.calls)
        assert user.app.controller.exit_status == 4
        await user.press("tab", "enter")
        await user.wait_for_text("Finding F1", "the seats confirmed it; you need not")
        await user.press("escape", "d")
        await user.wait_for_dialog("AskText")
        await user.send("Accounts may go negative")
        await user.wait_for_text("Your call: 1 disputed", "dismissed by you")
        assert user.app.controller.exit_status == 3

        await user.press("down", "enter")
        await user.wait_for_text("Finding F2", "▶ 3 +", "AGAINST", "Noor: I refute.")
        assert "you need not" not in user.text()
        await user.press("y", "c")
        await user.wait_for_text("confirmed by you")
        assert native_clipboard[-1].startswith("F2 [red]It logs")
        await user.press("escape", "down", "enter")
        await user.wait_for_text("Blocked: 1 confirmed", "It never ends")

        await user.press("escape")
        await user.send("/copy")
        await user.wait_until(lambda: "Mend this: [red]" in native_clipboard[-1].replace("\\", ""))
        assert "Accounts may go negative" in native_clipboard[-1]
        await user.send("/dismiss f2, F3 because it's a test card")
        await user.wait_for_text("Passed: no open finding")
        reasons = [state.user_reason for state in user.topic.findings]
        assert reasons == ["Accounts may go negative", "it's a test card", "it's a test card"]
        assert (user.app.controller.exit_status, len(server.calls)) == (0, calls)

    async with running_app(resume="last", size=SMALL) as user:
        await user.wait_for_text("Passed: no open finding", "dismissed by you")
        await user.send("/export")
        await user.wait_for_dialog("Picker")
        assert "MADR" not in user.text()
        await user.choose_option("markdown")
        await user.wait_for_text("Wrote")
        assert "Accounts may go negative" in next(Path().glob("*.md")).read_text()
    async with running_app(replay="last", size=SMALL) as user:
        await user.wait_for_dialog("Replay")
        await user.press("end", "tab", "y", "enter")
        await user.wait_for_text("Finding F1", "Accounts may go negative")
        assert "y confirm" not in user.text()


async def test_a_command_typed_in_one_burst_reaches_the_prompt_whole():
    async with running_app(review=make_brief(), size=SMALL) as user:
        await user.wait_until_idle()
        await user.press("tab")
        await user.wait_for_text("Confirm or dismiss what is disputed", "^q quit")
        for character in "/ayd":
            user.app.post_message(events.Key(character.replace("/", "slash"), character))
        await user.wait_until(lambda: user.app.live.prompt.text == "/ayd")
        await user.press("backspace", "backspace", "backspace", "tab", "ctrl+u", "tab", "/")
        await user.wait_for_text("Press Tab to settle", "⏎ send")
        assert "esc stop" not in user.text()
        assert user.dialog == "Live"
        assert not any(state.ruling for state in user.topic.findings)


async def test_questions_reach_the_raiser_or_the_moderator_and_a_debates_commands_say_what_to_use(
    server,
):
    async with running_app(review=make_brief(), size=SMALL) as user:
        await user.wait_until_idle()
        await user.press("tab", "down", "a")
        await user.wait_for_dialog("AskText")
        await user.send("Is it masked?")
        await user.wait_for_text("It is as I said.", "Blocked", "It overdraws")
        assert server.calls[-1].model == "sam"
        assert "About F2: Is it masked?" in server.calls[-1].prompt
        await user.press("escape")
        await user.send("What matters most?")
        await user.wait_until(lambda: server.calls[-1].model == "chair")
        await user.wait_until_idle()

        advice = {"/choose A": "/confirm F1", "/decide": "/dismiss F1", "/continue": "/review"}
        for command, words in (advice | {"/confirm F9": "F1 to F3"}).items():
            user.app.clear_notifications()
            user.app.controller.submit_text(command)
            await user.wait_until(lambda: user.app._notifications)
            assert words in next(iter(user.app._notifications)).message
        offered = {each.text.strip() for each in user.app.live.prompt.complete("/c")}
        assert "confirm" in offered
        assert "choose" not in offered
        assert len(user.session.topics) == 1


async def test_a_fix_starts_only_from_the_reviewed_code_and_the_next_review_knows_it(
    server, project, home
):
    agent = Agent(home, "echo 'account.withdraw(amount)' > pay.py")
    seat_table(server, PANELS, harnesses=agent.harnesses, implementer="agent")
    make_repository(project)
    Path("pay.py").write_text(CODE)
    async with running_app() as user:
        await user.send("/review")
        await user.wait_for_text("Review uncommitted work", "Blocked")
        await user.send("/fix")
        await user.wait_for_text("The fix starts from your last commit")
        assert len(user.session.topics) == 1

        commit_files(project, {})
        await user.send("/fix")
        await user.wait_for_dialog("Approval")
        await user.choose_option("Approve")
        await user.press("enter")
        await user.wait_for_text("Built: Fix 1 finding", "git merge")
        assert "TALLY" not in user.text()
        [branch] = session_branches(project)
        assert "account.withdraw(amount)" in git(project, "show", f"{branch}:pay.py")
        assert Path("pay.py").read_text() == CODE
        assert "It overdraws, in detail." in agent.prompts[0]
        await user.send("/finding F2")
        await user.wait_for_text("Finding F2")
        await user.press("escape")

        git(project, "merge", branch)
        server.answer = ReviewSeats(votes=dict.fromkeys(("kai", "sam", "noor"), "refute"))
        await user.send("/new review pay.py")
        await user.wait_for_text("Passed", "· fixed", "no longer has what the earlier review")
        await user.send("/finding F1")
        await user.wait_for_text("fixed, as 3 of 3 seats found", "FOUND IT FIXED", "Fixed: 3 of 3")
        await user.wait_for_text("EARLIER REVIEW: WHY", "• Sam")


async def test_rules_chosen_in_a_review_judge_the_next_and_leave_this_one(project):
    make_repository(project)
    Path("pay.py").write_text(CODE)
    async with running_app(size=SMALL) as user:
        await user.send("/review")
        await user.wait_for_text("Blocked")
        await user.wait_until_idle()
        first, event_count = user.session, len(user.session.log)
        await user.send("/algorithm")
        await user.wait_for_dialog("AlgorithmPicker")
        await user.choose_option("security_first_veto")
        await user.wait_for_text("On this review's votes:", "This review's result stays")
        await user.choose_option("until I quit")
        await user.wait_for_text(
            "security_first_veto will judge", "democratic_majority → security_first"
        )
        assert (first.algorithm.name, len(first.log)) == ("democratic_majority", event_count)
        await user.send("/review")
        await user.wait_until(lambda: user.session.algorithm.name == "security_first_veto")
        await user.wait_until_idle()


async def test_a_review_takes_the_rules_just_chosen_and_offers_no_fix_without_an_agent(project):
    make_repository(project)
    Path("pay.py").write_text(CODE)
    async with running_app(size=SMALL) as user:
        await user.send("/algorithm security_first_veto")
        await user.wait_for_dialog("AskWhich")
        await user.choose_option("until I quit")
        await user.wait_for_text("will judge")
        await user.send("/review")
        await user.wait_for_text("Fix what is confirmed, then")
        assert user.session.algorithm.name == "security_first_veto"
        await user.send("/fix")
        await user.wait_for_text("npm install", "fix it yourself")
        await user.choose_option("Back")
        await user.wait_until(lambda: user.dialog == "Live")
        assert len(user.session.topics) == 1


def many_findings(count):
    severities = ("high", "medium", "low", "low")
    found = [finding(f"Defect number {n}", severities[n % 4]) for n in range(count)]
    doubts = {f"Defect number {n}": "refute" for n in range(0, count, 3)}
    more = {f"Defect number {n}": "unsure" for n in range(0, count, 6)}
    return ReviewSeats({"kai": found}, {"sam": doubts, "noor": doubts | more})


def with_fixed_usage(seats):
    """The title bar counts tokens, which must not follow the prompts' wording."""
    return lambda call: Reply(seats(call), usage=(9000, 1000), chunk_size=4000)


@both_sizes
def test_snapshot_with_no_findings(server, matches_snapshot):
    server.answer = with_fixed_usage(ReviewSeats())
    assert matches_snapshot(make_app(review=make_brief()), IDLE, "Passed: no findings")


@both_sizes
def test_snapshot_with_a_hundred_findings_keeps_the_unread_in_view(server, matches_snapshot):
    server.answer = with_fixed_usage(many_findings(100))
    app = make_app(review=make_brief(unread=UNREAD))
    assert matches_snapshot(app, IDLE, ["tab", "pagedown", "pagedown"], "Unread 1", "↑")


@both_sizes
@pytest.mark.parametrize("keys", [["tab"], ["tab", "down", "enter"]], ids=["list", "opened"])
def test_snapshot_of_the_demo(matches_snapshot, keys):
    app = make_app(demo="review", script=demo_route("review", pace=0))
    assert matches_snapshot(app, IDLE, "2 merged", "breaks a rule", "disputed", "1 refuted", keys)
