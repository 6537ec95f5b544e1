"""Switching the algorithm, and asking what another would have done."""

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
from roundtable_tui.errors import InputError
from roundtable_tui.reports.text.comparison import Comparison, compare_with_algorithm
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import one_line
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.dialogs.algorithms import AlgorithmPicker
from roundtable_tui.tui.dialogs.questions import AskWhich
from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing.algorithms import render_comparison, render_comparison_row
from roundtable_tui.tui.drawing.lines import BLANK, Line, fit_line, render_paragraph
from roundtable_tui.tui.drawing.marks import as_sentence, render_heading
from roundtable_tui.tui.missing_panels import joining, offer
from roundtable_tui.tui.slash import Command
from roundtable_tui.workflows import user_actions

# Keys for algorithms that no name loads. Neither can be typed.
_PROJECT, _SESSION = " project", " session"


def _names(_: RoundtableApp) -> list[str]:
    return list(built_in_files() | installed_files())


def _on_offer(app: RoundtableApp) -> dict[str, Algorithm]:
    """By what loads each. The project's and the session's own come first."""
    known = {algorithm.name: algorithm for algorithm in list_algorithms()}
    own: dict[str, Algorithm] = {}
    # A broken constitution must not keep the person from switching away from it.
    with suppress(InputError):
        algorithm = load_constitution(app.choices.constitution).algorithm()
        if not _key_of(algorithm, known):
            own[_PROJECT] = algorithm
    in_force = app.driver.session.algorithm
    if key := _key_of(in_force, own | known):
        return own | known | {key: in_force}
    return {_SESSION: in_force} | own | known


def _key_of(algorithm: Algorithm, algorithms: dict[str, Algorithm]) -> str | None:
    """One file can be reached by several paths, so where it was found does not count."""
    wanted = algorithm.model_dump(exclude={"places"})
    same = (k for k, each in algorithms.items() if each.model_dump(exclude={"places"}) == wanted)
    return next(same, None)


async def _algorithm(app: RoundtableApp, typed: str) -> None:
    session = app.driver.session
    if session.traits.groups_replies:
        raise InputError("A quorum keeps its strategy. Run it again with another --quorum.")
    if typed:
        await _switch(app, typed, load_algorithm(typed))
        return
    algorithms = _on_offer(app)
    start = _key_of(session.algorithm, algorithms) or _SESSION
    while picked := await app.push_screen_wait(AlgorithmPicker(session, algorithms, start)):
        if await _switch(app, *picked):
            return
        start, algorithms[picked[0]] = picked


async def _switch(app: RoundtableApp, key: str, algorithm: Algorithm) -> bool:
    """False if the person thought better of it."""
    session, settings = app.driver.session, app.choices.apply_to(app.settings)
    seats = joining(algorithm, session.table, settings)
    if seats and session.start.scripted:
        raise InputError(f"The demo has no {seats[0].panel} panel. /new starts a real session.")
    is_named = key not in (_PROJECT, _SESSION)
    use = "Seat them and switch" if seats else "Switch"
    answers = {"session": f"{use} for this session"}
    if is_named and not session.start.scripted:
        answers["save"] = f"{use}, and save it for this project"
    reach = "It applies from the first question."
    if session.topic:
        reach = "It applies from the next round. Earlier verdicts and open vetoes stay."
    said = [one_line(algorithm.description, 200), offer(seats) if seats else "", reach]
    if not seats and session.topic and session.facts(session.topic).signals():
        said.insert(
            1, f"On the ballots so far: {compare_with_algorithm(session, algorithm).upshot}"
        )
    text = "\n\n".join(filter(None, said))
    answer = await app.push_screen_wait(AskWhich(f"Switch to {algorithm.name}?", text, answers))
    if not answer:
        return False
    if answer == "save":
        _save(app, key, algorithm)
    switch = partial(user_actions.switch_algorithm, algorithm=algorithm, joining=seats)
    if app.driver.session.topics:
        await app.driver.act(switch)
        app.notify("It applies from the next round. /continue starts one.", title="Switched")
        return True
    # Started afresh, so that a session with no question is still not stored.
    await app.driver.start([*session.log, *switch(session)], app.driver.question)
    if session.start.workflow == "debate" and key != _SESSION:
        app.choices = replace(app.choices, algorithm=key if is_named else None)
    app.notify(f"{algorithm.name} will judge. Ask your question.")
    return True


def _save(app: RoundtableApp, key: str, algorithm: Algorithm) -> None:
    constitution = load_constitution(app.choices.constitution)
    if missing := missing_panels(algorithm, constitution.panels):
        panels = constitution.charter.panels or dict.fromkeys(constitution.panels, Panel())
        model = None if app.settings.model else app.driver.session.table.moderator.model
        save_panels(
            constitution, panels | dict.fromkeys(missing, Panel(agents=(Agent(model=model),)))
        )
    save_algorithm(constitution, key)
    if app.choices.workflow == "debate":
        app.choices = replace(app.choices, algorithm=None)


def _voted_on(session: Session) -> Topic:
    if session.topic and session.facts(session.topic).signals():
        return session.topic
    raise InputError("There are no ballots to judge yet. /algorithm shows what each one does.")


async def _whatif(app: RoundtableApp, typed: str) -> None:
    session = app.driver.session
    topic = _voted_on(session)
    if typed:
        draw = partial(render_comparison, compare_with_algorithm(session, load_algorithm(typed)))
    else:
        draw = partial(
            _all, [compare_with_algorithm(session, each) for each in _on_offer(app).values()], topic
        )
    viewer = Viewer("", draw=draw)
    viewer.set_titles(f"What if · {one_line(topic.question, 200)}", "no model is called")
    app.push_screen(viewer)


def _all(comparisons: list[Comparison], topic: Topic, width: int) -> list[Line]:
    recorded = comparisons[0]
    lines = [render_heading("Recorded", recorded.algorithm, width)]
    lines += [*render_paragraph(one_line(recorded.old.headline), width, "bold"), BLANK]
    lines.append(render_heading("The same ballots", "/whatif NAME says more", width))
    for each in comparisons:
        name = fit_line(((each.verdict.algorithm, "bold"),), 28)
        lines.append((*name, (" ", ""), *render_comparison_row(each, topic, width - 29)))
    for each in comparisons:
        if each.changed and not each.missing:
            why = f"{as_sentence(each.new.reason).removesuffix('.')}. {each.upshot}"
            lines += [
                BLANK,
                render_heading(each.verdict.algorithm, "", width),
                *render_paragraph(why, width),
            ]
    return lines


COMMANDS = [
    Command("algorithm", "See and switch the rules of decision", _algorithm, "[NAME|FILE]", _names),
    Command("whatif", "Judge these ballots by another algorithm", _whatif, "[NAME]", _names),
]
