"""Real sessions for tests: the real engine and store, against seats on a loopback server.

    with MockServer(Seats({"sam": ["A", "B"], "noor": "B"})) as server:
        seat_table(server, {"security": ["sam", "noor"]})
        id, session = await debate("Which database?", options=["PostgreSQL", "MongoDB"])

Each seat's model is `lab/NAME`, and its name is NAME capitalised.
"""

import json
import os
import subprocess
import sys
from collections import Counter

import yaml

from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.settings import load_settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.listener import Listener
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.setup.session_setup import start_events

OPTIONS = ("PostgreSQL", "MongoDB", "SQLite")
# The key of the block that a prompt asks for tells its task.
TASKS = {
    '{"vote"': "ballot",
    '{"ballots"': "ballot",
    '{"title"': "options",
    '{"options"': "options",
    '{"parts"': "options",
    '{"response"': "exchange",
    '{"answers"': "exchange",
    '{"accepted"': "review",
    '{"reviews"': "review",
    '{"summary"': "plan",
    '{"scores"': "likeness",
}


def block(prose="Here is my view.", **fields):
    return f"{prose}\n\n```json\n{json.dumps(fields)}\n```"


def ballot(vote, *concerns):
    return block(
        f"I back {vote}.",
        vote=vote,
        confidence="high",
        reasoning=f"{vote} fits best.",
        concerns=list(concerns),
    )


def concern(option, severity="high", text="It can lose data.", **more):
    return {"option": option, "severity": severity, "text": text, **more}


def proposals(*titles):
    return block(options=[{"title": title, "description": f"Use {title}."} for title in titles])


def parts(*questions, options=("Yes", "No")):
    """Return a framing that gives each question the same options."""
    framed = [{"title": title, "description": f"{title}, we will."} for title in options]
    return block(title="The plan", parts=[{"question": q, "options": framed} for q in questions])


def ballots(votes, concerns=None):
    """Return one seat's ballots. Both arguments are by the part's number."""
    cast = [
        {
            "part": part,
            "vote": vote,
            "reasoning": f"{vote} fits part {part}.",
            "concerns": (concerns or {}).get(part, []),
        }
        for part, vote in votes.items()
    ]
    return block(ballots=cast)


def task_of(call):
    instruction = call.prompt.rpartition("## Your task")[2].strip()
    if instruction.startswith("The decision is made. Write it up"):
        return "write_up"
    if "## The person now says to you" in call.prompt:
        return "conversation"
    asked = instruction.rpartition("```json\n")[2]
    return next((task for start, task in TASKS.items() if asked.startswith(start)), "prose")


def calls(server, task, model=None):
    """Return the calls that the server got for a task: all, or those to one model."""
    return [call for call in server.calls if task_of(call) == task and model in (None, call.model)]


class Seats:
    """Answers calls by model and task.

    `votes` gives each model's ballots: a vote, a whole reply or a `Reply`, or a list of them of
    which the last repeats. Other tasks are given by keyword in the same way, or as a function of
    the call.
    """

    def __init__(self, votes=(), **tasks):
        self.votes = dict(votes)
        self.tasks = {
            "prose": "Use a relational database.",
            "options": [proposals(*OPTIONS), proposals("PostgreSQL with JSONB")],
            "exchange": block(response="mitigation", text="Take nightly backups."),
            "review": block(accepted=True, text="That will do."),
            **tasks,
        }
        for task in ("write_up", "conversation"):
            self.tasks.setdefault(task, self.tasks["prose"])
        self.asked = Counter()

    def __call__(self, call):
        task = task_of(call)
        key = (task, call.model) if task == "ballot" else task
        script = self.votes.get(call.model, "A") if task == "ballot" else self.tasks[task]
        if isinstance(script, list):
            script = script[min(self.asked[key], len(script) - 1)]
        self.asked[key] += 1
        reply = script(call) if callable(script) else script
        is_vote = task == "ballot" and isinstance(reply, str) and reply.isalpha()
        return ballot(reply) if is_vote else reply


def write_settings(server, **settings):
    endpoints = {"lab": {"url": server.url, **settings.pop("lab", {})}}
    settings_file().write_text(
        yaml.safe_dump({"model": "lab/chair", "endpoints": endpoints, **settings})
    )


def seat_table(server, panels=None, constitution=None, **settings):
    """Write the settings, and a constitution in the working folder."""
    write_settings(server, **settings)
    panels = panels or {"security": ["sam"], "data": ["jordan"], "product": ["robin"]}
    seated = {
        panel: {"agents": [{"name": name.capitalize(), "model": f"lab/{name}"} for name in names]}
        for panel, names in panels.items()
    }
    with open("roundtable.yaml", "w") as file:  # noqa: PTH123
        charter = {"panels": seated, **(constitution or {})}
        yaml.safe_dump({"constitution": charter}, file, sort_keys=False)


async def debate(question="Which database?", options=OPTIONS, files=(), split=False, **choices):
    """Run a new session until it rests, and give its id and state."""
    async with Engine(load_settings()) as engine:
        start = start_events(RunOptions(**choices), engine.settings)
        async with engine.start(start, Listener()) as executor:
            asked = Question(question, tuple(files), tuple(options), split=split)
            await executor.submit(await engine.message_events(executor, asked))
            await executor.wait_until_idle()
            return executor.id, executor.session


async def act(id, action, *args, **keywords):
    """Reopen a session, do one of `user_actions`, and return its state once it is idle."""
    async with Engine(load_settings()) as engine, engine.reopen(id, Listener()) as executor:
        await executor.submit(action(executor.session, *args, **keywords))
        await executor.wait_until_idle()
        return executor.session


def command_line(*args):
    return [sys.executable, "-m", "roundtable_tui", *args]


def roundtable(*args, input="", **environment):
    """Run the real command in a process of its own."""
    done = subprocess.run(
        command_line(*args),
        input=input,
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert "Roundtable itself failed" not in done.stderr, done.stderr
    return done
