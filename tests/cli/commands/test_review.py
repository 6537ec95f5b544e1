"""`roundtable review`, against seats on a loopback server."""

import json
import re

import pytest

from tests.support.commands import run_in_process as run
from tests.support.mock_server import MockServer, Reply
from tests.support.repository import Agent, commit_files, git, make_repository, write_files
from tests.support.reviews import (
    CODE,
    PANELS,
    SILENT,
    ReviewSeats,
    finding,
    task_of,
)
from tests.support.table import Seats, ballot, block, concern, seat_table, write_settings

LEAK = finding("It logs the card", quote='log.info("paid with %s", account.card)')
MENDED = CODE.replace("account.card", "account.id")


@pytest.fixture
def seats():
    return ReviewSeats({"sam": [LEAK]})


@pytest.fixture
def server(project, seats):
    with MockServer(seats) as server:
        seat_table(server, PANELS)
        make_repository(project)
        write_files(project, {"pay.py": CODE})
        yield server


def review(*arguments, status, input=None):
    done = run("review", "--json", *arguments, input=input)
    assert done.exit_code == status, done.stderr
    return json.loads(done.stdout)


def summarize(result):
    return [(each["title"], each["status"], each["earlier"]) for each in result["findings"]]


def test_a_blocked_review_reads_as_text(server, seats, project):
    again = LEAK | {"title": "It logs the card (again)", "severity": "low"}
    seats.finds["kai"] = [again, finding("Imagined\x1b[2J")]
    seats.votes = {"noor": "refute", "sam": "refute"}
    write_files(project, {"logo.png": b"\x89PNG\0\0"})

    done = run("review")

    assert done.exit_code == 4
    assert done.stderr.startswith("! The seats may read this project")
    assert "--dismiss F" in done.stderr
    assert done.stdout.startswith(
        """\
Blocked: 1 confirmed finding of high severity
uncommitted work: 1 file read, 1 skipped; 1 confirmed, 1 refuted

Confirmed (1)

F2  [high] It logs the card
    pay.py:3
      1 | def pay(account, amount):
      2 |     account.balance -= amount
    > 3 |     log.info("paid with %s", account.card)
      4 |     return retry_forever(charge, account)
    It logs the card, in detail.
    Kai rates it low: It logs the card (again)
    Fix: Mend this: It logs the card.
    Raised by Sam and Kai.
    Noor refutes: I refute: It logs the card.

Refuted (1)
F1  [high] Imagined␛[2J · pay.py:2
    Sam refutes: I refute: Imagined␛[2J.
"""
    )
    assert "Skipped:\n- logo.png" in done.stdout


def test_whoever_has_allowed_reading_is_not_told_again(server):
    done = run("review", "--read")
    assert "Review uncommitted work" in done.stderr
    assert "The seats may read" not in done.stderr


def test_a_finding_stays_open_until_it_is_fixed_and_is_then_forgotten(server, seats, project):
    assert summarize(review(status=4)) == [("It logs the card", "confirmed", None)]
    seats.finds = {}
    assert summarize(review(status=4)) == [("It logs the card", "confirmed", "open")]

    write_files(project, {"pay.py": MENDED})
    seats.votes = dict.fromkeys(("kai", "sam", "noor"), "refute")

    assert summarize(review(status=0)) == [("It logs the card", "refuted", "fixed")]
    assert summarize(review(status=0)) == []


def test_a_dismissal_lasts_here_and_through_baselines(
    server, seats, project, monkeypatch, tmp_path
):
    review(status=4)
    assert "--reason" in run("resume", "last", "--dismiss", "F1").stderr
    dismissed = run("resume", "last", "--dismiss", "F1", "--reason", "A test card", "--json")
    assert dismissed.exit_code == 0
    assert review(status=0)["findings"][0]["reason"] == "A test card"

    # As PowerShell saves it, on machines that have no earlier review.
    baseline = project / "baseline.json"
    baseline.write_text(dismissed.stdout, encoding="utf-16")
    for number, finds in enumerate([{}, {"sam": [LEAK]}]):
        (tmp_path / str(number)).mkdir()
        monkeypatch.setenv("ROUNDTABLE_HOME", str(tmp_path / str(number)))
        write_settings(server)
        seats.finds = finds
        done = run("review", "--baseline", "baseline.json", "--output", "baseline.json")
        assert done.exit_code == 0 and done.stdout.startswith("Passed")

    result = json.loads(baseline.read_text())
    assert summarize(result) == [("It logs the card", "dismissed", "dismissed")]
    assert result["coverage"]["read"] == ["pay.py"]
    assert run("resume", "last", "--confirm", "F1").exit_code == 4


def test_seats_that_cannot_see_an_open_finding_do_not_call_it_fixed(server, seats, project):
    padded = CODE + "\n" * 30
    write_files(project, {"pay.py": padded})
    review(status=4)
    commit_files(project, {"pay.py": padded})
    write_files(project, {"pay.py": f"{padded}VERSION = 2\n"})
    seats.finds = {}

    blind = review("--no-read", status=0)

    assert (blind["findings"], len(blind["remembered"])) == ([], 1)
    assert summarize(review(status=4)) == [("It logs the card", "confirmed", "open")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read: No such file"),
        ("", "is empty"),
        ('{"findings": [', "is not valid JSON (Expecting value: line 1"),
        ('{"runs": []}', "is SARIF"),
        ('{"outcome": "decided"}', "has no 'findings'"),
        ('{"findings": [{"title": "A", "status": "open"}]}', "mistake at findings.0.status"),
    ],
)
def test_a_bad_baseline_gets_its_cause_before_any_call(server, seats, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "old.json").write_text(content)

    done = run("review", "--baseline", str(tmp_path / "old.json"))

    assert (done.exit_code, seats.calls) == (2, [])
    assert cause in done.stderr


def test_nothing_to_review_and_no_seat_answering(server, seats, project):
    seats.finds = dict.fromkeys(("kai", "sam", "noor"), SILENT)
    assert review(status=1)["coverage"]["read"] == []
    seats.finds = {}
    assert run("resume", "last", "--continue").exit_code == 0

    (project / "pay.py").unlink()

    assert run("review").exit_code == 2


def test_seats_read_the_project_unless_told_not_to(server, seats, project):
    commit_files(project, {"bank.py": "LIMIT_IN_CENTS = 100\n"})
    write_files(project, {"pay.py": MENDED})
    found = [finding("It ignores the limit", quote="LIMIT_IN_CENTS = 100", path="bank.py")]
    seats.finds = {"sam": found}

    unread = review("--no-read", "--fail-on", "never", status=0)
    assert "bank.py" not in "".join(seats.prompts("find"))
    seats.finds = {
        "sam": lambda call: found if "= 100" in call.prompt else block(look=[{"read": "bank.py"}])
    }
    read = review(status=4)

    assert (unread["findings"][0]["line"], read["findings"][0]["line"]) == (None, 1)


def test_the_default_tables_and_named_seats(server, seats, project):
    (project / "roundtable.yaml").unlink()
    write_files(project, {"plan.md": "We retry for ever.\n"})

    def panels(*arguments):
        seats.calls.clear()
        run("review", *arguments)
        prompts = [call.prompt for call in seats.calls if task_of(call) == "find"]
        return sorted(each.partition("You sit on the ")[2].split()[0] for each in prompts)

    assert panels("--ignore", "*.yaml") == ["correctness", "design", "security"]
    assert panels("plan.md") == ["architecture", "data", "product", "security", "ux"]
    assert panels("--seats", "lab/kai,lab/noor@skeptic") == ["correctness", "security"]
    assert {call.model for call in seats.calls} == {"kai", "noor"}


@pytest.mark.parametrize("how", ["refuses", "cuts"])
def test_a_diff_is_split_for_a_server_with_a_small_window(server, seats, project, how):
    lines = "".join(f"total_{n} = add up the rows of page {n}\n" for n in range(600))
    write_files(project, {"pay.py": lines + CODE})
    git(project, "add", "pay.py")

    def find(call):
        if len(call.prompt) < 12_000:
            return [LEAK] if "account.card" in call.prompt else []
        if how == "cuts":
            return Reply(block(findings=[]), usage=(300, 10))
        return Reply(status=400, error="This model's maximum context length is 3000 tokens")

    seats.finds = {"sam": find}

    result = review("--diff", "-", input=git(project, "diff", "--staged") + "\n", status=4)

    assert [(each["path"], each["line"]) for each in result["findings"]] == [("pay.py", 603)]
    assert (result["failed"], result["unseen"]) == ([], [])


def test_a_review_sees_decisions_and_is_never_one(server, seats, project, tmp_path):
    server.answer = Seats({"sam": ballot("A", concern("A", "medium"))})
    asked = run("ask", "What do we log?", "--option", "Only ids", "--option", "All", "--json")
    decision = f"{json.loads(asked.stdout)['session']}/1"
    server.answer = seats
    seats.finds = {"sam": [LEAK | {"violates": decision}]}

    [found] = review(status=4)["findings"]
    without_agent = run("resume", "last", "--implement")
    assert (without_agent.exit_code, "--implementer" in without_agent.stderr) == (2, True)
    script = """case $prompt in *pay.py:3*"Mend this"*) echo account.id > pay.py;; esac"""
    write_settings(server, harnesses=Agent(tmp_path, script).harnesses)
    fix = ("resume", "last", "--implement", "--implementer", "agent", "--yes", "--json")
    refused = run(*fix)
    assert refused.exit_code == 1
    assert "lacks your work in pay.py" in refused.stdout
    commit_files(project, {})
    fixed = run(*fix)

    assert found["decision"]["conditions"][0].endswith("Take nightly backups.")
    assert fixed.exit_code == 0, fixed.stderr
    assert "account.id" in git(project, "show", f"{json.loads(fixed.stdout)['branch']}:pay.py")
    assert "1 decision and 0 open questions, from 1 session" in run("spec", "show").stdout
    seats.calls.clear()
    run("review", "pay.py")
    assert (
        "Only ids" in seats.prompts("find")[0] and "Fix 1 finding" not in seats.prompts("find")[0]
    )


def test_another_algorithm_judges_the_same_votes_and_coverage(server, seats):
    def compare(*arguments):
        return run("sessions", "compare", "last", "--algorithm", "security_first_veto", *arguments)

    seats.votes = {"kai": "refute", "noor": "refute"}
    review(status=0)
    assert "The review would be left to you. F1 would be disputed." in compare().stdout

    seats.finds = {"sam": SILENT}
    review(status=0)
    other = json.loads(compare("--json").stdout)
    assert (other["recorded"]["outcome"], other["outcome"]) == ("passed", "incomplete")


def test_a_new_a_stored_and_a_ruled_review_take_the_same_formats(server, project, monkeypatch):
    # The project is a folder of its repository, and alerts need paths from the root.
    rules = (project / "roundtable.yaml").read_text()
    write_files(project, {"app/roundtable.yaml": rules, "app/pay.py": CODE})
    monkeypatch.chdir(project / "app")

    new = run("review", "--output", "review.sarif")
    stored = run("sessions", "show", "last", "--format", "sarif")
    annotated = run("sessions", "show", "last", "--format", "github")
    ruled = run("resume", "last", "--dismiss", "F1", "--reason", "A test", "--format", "markdown")

    assert (new.exit_code, stored.exit_code, ruled.exit_code) == (4, 0, 0)
    assert new.stdout.startswith("Blocked") and ruled.stdout.startswith("## Passed")
    assert (project / "app" / "review.sarif").read_text() == stored.stdout
    assert '"uri": "app/pay.py"' in stored.stdout
    assert "\n::error file=app/pay.py,line=3,title=F1%3A It logs the card::" in annotated.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--output missing/r.json", "there is no folder missing"),
        ("--output pay.py/r.json", "Not a directory"),
        (f"--output {'x' * 300}", "File name too long"),
        ("pay.py --output ./pay.py", "would overwrite pay.py"),
        ("--baseline old.json --output old.json --format sarif", "would overwrite old.json"),
        ("--json --format sarif", "--json is short for"),
    ],
)
def test_a_bad_output_gets_its_cause_before_any_call(server, seats, project, arguments, cause):
    done = run("review", *arguments.split())

    assert (done.exit_code, seats.calls) == (2, [])
    assert cause in done.stderr
    assert (project / "pay.py").read_text() == CODE


def test_progress_and_errors_hold_no_command_to_ci(server, seats, project):
    forged = "x\n::error::forged ##[error]forged"
    seats.finds = {"sam": [finding(forged)], "kai": Reply(status=401, error=forged)}

    runs = [run("review"), run("resume", "last", "--confirm", "F1"), run("review", forged)]

    for done in runs:
        assert "forged" in done.stderr
        assert not re.search(r"^\s*::|##\[", done.stdout + done.stderr, re.MULTILINE)


def test_a_stored_review_is_shown_and_exported(server):
    review(status=4)

    for arguments in (
        ["show"],
        *(["export", "--format", each] for each in ("markdown", "html", "json")),
    ):
        done = run("sessions", arguments[0], "last", *arguments[1:])
        assert "It logs the card" in done.stdout, (arguments, done.stderr)
    assert "blocked" in run("sessions", "list").stdout


@pytest.mark.parametrize("way", ["store", "no-read", "baseline", "patch"])
def test_a_dismissal_covers_no_new_copy_of_its_line(server, project, monkeypatch, tmp_path, way):
    flags = ["--no-read"] if way == "no-read" else []
    padded = CODE + "".join(f"step_{n}()\n" for n in range(9))
    write_files(project, {"pay.py": padded})
    review(*flags, status=4)
    dismissed = run("resume", "last", "--dismiss", "F1", "--reason", "A test card", "--json")
    if way == "baseline":
        (tmp_path / "old.json").write_text(dismissed.stdout)
        flags = ["--baseline", str(tmp_path / "old.json")]
        monkeypatch.setenv("ROUNDTABLE_HOME", str(tmp_path / "other"))
        (tmp_path / "other").mkdir()
        write_settings(server)
        seat_table(server, PANELS)
    commit_files(project, {})
    write_files(project, {"pay.py": padded.replace("-= amount", "-= abs(amount)")})
    assert review(*flags, status=0)["findings"][0]["status"] == "dismissed"

    write_files(project, {"pay.py": padded + CODE.replace("def pay", "def refund")})
    if way == "patch":
        (tmp_path / "new.diff").write_text(git(project, "diff") + "\n")
        write_files(project, {"pay.py": padded})
        flags = ["--diff", str(tmp_path / "new.diff")]

    [found] = review(*flags, status=4)["findings"]
    assert (found["status"], found["line"], found["copies"]) == ("confirmed", 16, 2)


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_confirmed_finding_follows_its_file(server, seats, project, is_committed):
    review(status=4)
    if is_committed:
        commit_files(project, {})
    git(project, "add", "pay.py")
    git(project, "mv", "pay.py", "billing.py")
    seats.finds = {}

    [found] = review(status=4)["findings"]

    assert (found["earlier"], found["path"], found["line"]) == ("open", "billing.py", 3)


@pytest.mark.parametrize("finish", ["stop", "length"])
def test_a_whole_finding_of_a_cut_reply_is_voted_on(server, seats, finish):
    cut = f'```json\n{{"findings": [{json.dumps(LEAK)}, {{"title": "It al'
    seats.finds = {"sam": Reply(cut, finish=finish), "kai": block(findings=None)}

    result = review(status=4)

    [found] = result["findings"]
    assert (found["status"], found["line"], found["raised_by"]) == ("confirmed", 3, ["Sam"])
    assert "Read by only 1 of 3" in result["coverage"]["unread"][0]["reason"]
    assert run("sessions", "show", "last").stdout.startswith("Review uncommitted work")


def test_a_name_with_odd_spaces_is_spelled_one_way(server, seats, project):
    (project / "pay.py").rename(project / "a\tb\nc.py")
    seats.finds = {"sam": [finding("It overdraws", path="a\tb\nc.py")]}

    result = review(status=4)

    [found] = result["findings"]
    assert ([found["path"]], found["line"]) == (result["coverage"]["read"], 2)


def test_a_fix_names_the_finding_that_it_changed_nothing_for(server, seats, project, home):
    agent = Agent(home, "echo 'account.withdraw(amount)' > pay.py")
    seat_table(server, PANELS, harnesses=agent.harnesses, implementer="agent")
    seats.finds["kai"] = [finding("It overdraws")]
    review(status=4)
    commit_files(project, {})

    done = run("resume", "last", "--implement", "--yes")

    assert "Partly built: Fix 2 findings" in done.stdout, done.stderr
    assert "Nothing was changed for F2." in done.stdout
