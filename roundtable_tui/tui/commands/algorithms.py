"""/algorithm switches the rules of decision, and /whatif shows what other rules would decide."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from roundtable_tui.config.algorithms.load import (
    built_in_files,
    installed_files,
    list_algorithms,
    load_algorithm,
)
from roundtable_tui.config.constitution.edit import save_algorithm, save_panels
from roundtable_tui.config.constitution.load import Panel, load_constitution
from roundtable_tui.config.constitution.seating import Agent
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.judge import missing_panels
from roundtable_tui.consensus.warnings import list_warnings
from roundtable_tui.errors import InputError
from roundtable_tui.markdown import join_paragraphs
from roundtable_tui.reports.text.comparison import Comparison, compare_with_algorithm
from roundtable_tui.session.records.table import Seat
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.setup.tables import seats_for_missing_panels
from roundtable_tui.text import as_sentence, one_line
from roundtable_tui.tui.dialogs.algorithms import AlgorithmPicker, topic_with_ballots
from roundtable_tui.tui.dialogs.questions import AskWhich
from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing.algorithms import render_comparison, render_comparison_row
from roundtable_tui.tui.drawing.escalation import render_unseen
from roundtable_tui.tui.drawing.lines import BLANK, Line, fit_line, render_paragraph
from roundtable_tui.tui.drawing.marks import render_heading
from roundtable_tui.tui.preflight.missing_panels import describe_new_seats
from roundtable_tui.tui.slash import Command, CommandContext
from roundtable_tui.workflows import user_actions

# An algorithm's key is the name or path that loads it. The project's and the session's own may
# have neither, so they get keys that start with a space, which the user cannot type.
_PROJECT_KEY = " project"
_SESSION_KEY = " session"
_NAME_WIDTH = 28
_RULING_LEFT_OUT = "Without your ruling. A note marks a result that is not yours or the table's."


def _algorithm_names(_: CommandContext) -> list[str]:
    return list(built_in_files() | installed_files())


def _algorithms_by_key(context: CommandContext) -> dict[str, Algorithm]:
    """Return every algorithm to choose from, with the session's and the project's own first."""
    algorithms = {algorithm.name: algorithm for algorithm in list_algorithms()}
    # A broken constitution must not keep the user from switching away from it.
    with suppress(InputError):
        of_project = load_constitution(context.run_options.constitution).algorithm()
        if not _find_key(of_project, algorithms):
            algorithms = {_PROJECT_KEY: of_project} | algorithms
    in_force = context.driver.session.algorithm
    if key := _find_key(in_force, algorithms):
        return algorithms | {key: in_force}
    return {_SESSION_KEY: in_force} | algorithms


def _find_key(algorithm: Algorithm, algorithms: dict[str, Algorithm]) -> str | None:
    # Several paths can lead to one file, so where it was found is ignored.
    wanted = algorithm.model_dump(exclude={"places"})
    for key, candidate in algorithms.items():
        if candidate.model_dump(exclude={"places"}) == wanted:
            return key
    return None


async def _choose_algorithm(context: CommandContext, name: str) -> None:
    session = context.driver.session
    if session.traits.groups_replies:
        raise InputError("A quorum keeps its strategy. /new quorum starts one with another.")
    if name:
        await _confirm_and_switch(context, name, load_algorithm(name))
        return
    algorithms = _algorithms_by_key(context)
    key = _find_key(session.algorithm, algorithms) or _SESSION_KEY
    while picked := await context.app.push_screen_wait(AlgorithmPicker(session, algorithms, key)):
        key, algorithm = picked
        if await _confirm_and_switch(context, key, algorithm):
            return
        # The picker reopens on the same row, which may be a file that the user loaded in it.
        algorithms[key] = algorithm


async def _confirm_and_switch(context: CommandContext, key: str, algorithm: Algorithm) -> bool:
    """Return False if the user cancels."""
    session = context.driver.session
    if session.review_topic:
        return await _confirm_for_next_review(context, key, algorithm)
    settings = context.run_options.apply_to(context.settings)
    new_seats = seats_for_missing_panels(algorithm, session.table, settings)
    if new_seats and session.start.scripted:
        raise InputError(f"The demo has no {new_seats[0].panel} panel. /new starts a real session.")
    action = "Seat them and switch" if new_seats else "Switch"
    answers = {"session": f"{action} for this session"}
    if _carries_over(session, key):
        answers["session"] += ", and new ones until I quit"
    if key not in (_PROJECT_KEY, _SESSION_KEY) and not session.start.scripted:
        answers["save"] = f"{action}, and save it in {_name_constitution(context)}"
    text = _describe_switch(session, algorithm, new_seats)
    if not await _ask_and_save(context, key, algorithm, text, answers):
        return False
    await _switch_session(context, key, algorithm, new_seats)
    return True


async def _confirm_for_next_review(context: CommandContext, key: str, algorithm: Algorithm) -> bool:
    """A review has one round, so other rules can apply only to the next. False means cancelled."""
    session = context.driver.session
    if session.start.scripted:
        raise InputError("The demo keeps its rules. /review starts a real review.")
    if key == _SESSION_KEY:
        raise InputError("Only this review has these rules. Name their file: /algorithm FILE")
    answers = {"session": "Use it for new reviews and debates, until I quit"}
    if key != _PROJECT_KEY:
        answers["save"] = f"Save it in {_name_constitution(context)}"
    paragraphs = [one_line(algorithm.description, 200)]
    if topic := topic_with_ballots(session):
        upshot = compare_with_algorithm(session, algorithm, topic).upshot
        paragraphs.append(f"On this review's votes: {upshot}")
    paragraphs.append("This review's result stays as it is.")
    if not await _ask_and_save(context, key, algorithm, join_paragraphs(*paragraphs), answers):
        return False
    _use_for_new_sessions(context, key)
    context.feed.set_next_review_algorithm(algorithm.name)
    context.app.notify(f"{algorithm.name} will judge your next /review.", title="Switched")
    return True


async def _ask_and_save(
    context: CommandContext, key: str, algorithm: Algorithm, text: str, answers: dict[str, str]
) -> bool:
    """Ask whether to switch, and save the algorithm if that is the answer. False is a cancel."""
    question = AskWhich(f"Switch to {algorithm.name}?", text, answers)
    answer = await context.app.push_screen_wait(question)
    if answer == "save":
        _save_for_project(context, key, algorithm)
        context.app.notify(f"Saved in {_name_constitution(context)}.")
    return bool(answer)


def _name_constitution(context: CommandContext) -> str:
    given = context.run_options.constitution
    return given.name if given else "this project's roundtable.yaml"


def _use_for_new_sessions(context: CommandContext, key: str) -> None:
    name = None if key == _PROJECT_KEY else key
    context.run_options = replace(context.run_options, algorithm=name)


def _carries_over(session: Session, key: str) -> bool:
    """Tell whether the debates and reviews that are started next take this algorithm too."""
    return session.traits.has_panels and not session.start.scripted and key != _SESSION_KEY


def _describe_switch(session: Session, algorithm: Algorithm, new_seats: tuple[Seat, ...]) -> str:
    paragraphs = []
    if description := one_line(algorithm.description, 200):
        paragraphs.append(description)
    table = session.table.with_seats(new_seats)
    for warning in list_warnings(algorithm, table.panels, table.policies, table.constraints):
        paragraphs.append(f"Warning: {warning}")
    if new_seats:
        paragraphs.append(describe_new_seats(new_seats))
    elif topic_with_ballots(session):
        comparison = compare_with_algorithm(session, algorithm)
        paragraphs.append(f"On the ballots so far: {comparison.upshot}")
    if session.topic:
        paragraphs.append("It applies from the next round. Earlier verdicts and open vetoes stay.")
    else:
        paragraphs.append("It applies from the first question.")
    return "\n\n".join(paragraphs)


async def _switch_session(
    context: CommandContext, key: str, algorithm: Algorithm, new_seats: tuple[Seat, ...]
) -> None:
    driver = context.driver
    session = driver.session
    if _carries_over(session, key):
        _use_for_new_sessions(context, key)
    if session.topics:
        await driver.apply_action(
            lambda latest: user_actions.switch_algorithm(latest, algorithm, new_seats)
        )
        context.app.notify(
            "It applies from the next round. /continue starts one.", title="Switched"
        )
        return
    # Recording the switch would store a session that has no question, so start over instead.
    events = user_actions.switch_algorithm(session, algorithm, new_seats)
    await driver.start_session([*session.log, *events], driver.first_question)
    context.app.notify(f"{algorithm.name} will judge. Ask your question.")


def _save_for_project(context: CommandContext, key: str, algorithm: Algorithm) -> None:
    """Write the algorithm, and any panels that it needs, to the constitution."""
    constitution = load_constitution(context.run_options.constitution)
    if missing := missing_panels(algorithm, constitution.panels):
        panels = constitution.charter.panels or dict.fromkeys(constitution.panels, Panel())
        # A seat names its model only if there is no default for it to take.
        model = None if context.settings.model else context.driver.session.table.moderator.model
        new_panel = Panel(agents=(Agent(model=model),))
        save_panels(constitution, panels | dict.fromkeys(missing, new_panel))
    save_algorithm(constitution, key)
    # Otherwise --algorithm would override the saved choice in the next session.
    context.run_options = replace(context.run_options, algorithm=None)


async def _show_what_if(context: CommandContext, name: str) -> None:
    session = context.driver.session
    topic = topic_with_ballots(session)
    if topic is None:
        raise InputError("There are no ballots to judge yet. /algorithm shows what each one does.")
    if name:
        draw = partial(
            render_comparison, compare_with_algorithm(session, load_algorithm(name), topic)
        )
    else:
        algorithms = _algorithms_by_key(context).values()
        comparisons = [compare_with_algorithm(session, each, topic) for each in algorithms]
        draw = partial(_render_all_comparisons, comparisons, topic)
    viewer = Viewer("", draw=draw)
    viewer.set_titles(f"What if · {one_line(topic.question, 200)}", "no model is called")
    context.app.push_screen(viewer)


def _render_all_comparisons(comparisons: list[Comparison], topic: Topic, width: int) -> list[Line]:
    # Every comparison holds the same recorded result.
    first = comparisons[0]
    lines = [
        render_heading("Recorded", first.algorithm, width),
        *render_paragraph(one_line(first.old.headline), width, "bold"),
        *(
            line
            for part in first.old.parts
            for line in render_paragraph(part.line, width, "", ((f"{part.number} ", "primary"),))
        ),
        *render_unseen(topic, width),
        BLANK,
        render_heading("The same ballots", "/whatif NAME says more", width),
    ]
    if (
        any(part.verdict and part.verdict.ruled for part in topic.parts_or_whole)
        and not topic.review
    ):
        lines += render_paragraph(_RULING_LEFT_OUT, width, "muted")
    for comparison in comparisons:
        name = fit_line(((comparison.verdict.algorithm, "bold"),), _NAME_WIDTH)
        result = render_comparison_row(comparison, topic, width - _NAME_WIDTH - 1)
        lines.append((*name, (" ", ""), *result))
    for comparison in comparisons:
        if comparison.changed and not comparison.missing:
            reason = as_sentence(comparison.new.reason).removesuffix(".")
            lines += [BLANK, render_heading(comparison.verdict.algorithm, "", width)]
            lines += render_paragraph(f"{reason}. {comparison.upshot}", width)
    return lines


COMMANDS = [
    Command(
        "algorithm",
        "See and switch the rules of decision",
        _choose_algorithm,
        "[NAME|FILE]",
        _algorithm_names,
        group="setup",
    ),
    Command(
        "whatif",
        "Judge these ballots by another algorithm",
        _show_what_if,
        "[NAME]",
        _algorithm_names,
        group="decide",
    ),
]
