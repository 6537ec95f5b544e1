"""The seats editor: the constitution's panels, changed and saved."""

from collections.abc import Mapping
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding

from roundtable_tui.config.constitution.edit import save_panels
from roundtable_tui.config.constitution.load import Constitution
from roundtable_tui.config.constitution.roster import Roster
from roundtable_tui.config.constitution.seating import Agent, persona_briefs
from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.errors import RoundtableError
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.dialogs.dialog import Dialog
from roundtable_tui.tui.dialogs.questions import AskWhich
from roundtable_tui.tui.dialogs.rows import DrawnChoices
from roundtable_tui.tui.dialogs.seat_form import SeatForm
from roundtable_tui.tui.drawing.lines import Line, fit_line, shorten_name, truncate_line
from roundtable_tui.tui.drawing.marks import render_heading

_FIELDS = ("model", "persona", "name", "panel")


class SeatsEditor(Dialog[bool]):
    """Gives True once it has saved."""

    HELP = (
        "Enter changes a seat, or renames a panel. A adds a seat, P a panel, and D removes either. "
        "Nothing is written until S saves. What is dimmed is a default."
    )
    CLICK_CLOSES = False
    BINDINGS = [
        Binding("a", "add", "add seat"),
        Binding("p", "add(True)", "add panel"),
        Binding("d,delete", "remove", "remove"),
        Binding("s", "save", "save"),
    ]

    def __init__(self, constitution: Constitution, settings: Settings, engine: Engine) -> None:
        super().__init__("Seats")
        self._constitution = constitution
        self._engine = engine
        self._roster = Roster(constitution, settings)
        self._offers: dict[str, str] = {}
        self._rows = DrawnChoices(self._draw, start=1, share=0.78)
        self._changed()

    def body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        self.run_worker(self._look())

    def on_resize(self) -> None:
        self._rows.repaint()

    async def _look(self) -> None:
        self._offers = {offer.seat: offer.detail for offer in await self._engine.discover_models()}
        if isinstance(self.app.screen, SeatForm):
            self.app.screen.offer()

    def _changed(self, name: str | None = None) -> None:
        """Draw it again, with the cursor on the seat of this name."""
        roster = self._roster
        self._seats = {seat.name: seat for seat in roster.seats()}
        self._places = [
            (panel, agent) for panel, agents in roster.panels.items() for agent in (None, *agents)
        ]
        models = pluralize(len({seat.model for seat in self._seats.values()}), "model")
        state = "not saved yet" if roster.is_changed else self._constitution.path.name
        self.set_titles(f"Seats · {pluralize(len(self._seats), 'seat')}, {models}", state)
        if self._rows.is_mounted:
            found = (at for at, (_, each) in enumerate(self._places) if each and each.name == name)
            self._rows.repaint(next(found, min(self._rows.highlighted or 0, len(self._places) - 1)))

    def _draw(self, width: int) -> list[Line]:
        rows: list[Line] = []
        names, models = width // 4, width * 3 // 8
        for panel, agent in self._places:
            if agent is None:
                count = pluralize(len(self._roster.panels[panel]), "seat")
                rows.append(render_heading(one_line(panel), count, width))
                continue
            seat = self._seats[one_line(agent.name or "")]
            name = fit_line(((f"  {shorten_name(seat.name, names - 2)}", "bold"),), names)
            model = fit_line(
                ((f" {shorten_name(seat.model, models - 1)}", "" if agent.model else "muted"),),
                models,
            )
            persona = f" {one_line(agent.persona or seat.persona)}"
            rows.append(
                truncate_line((*name, *model, (persona, "" if agent.persona else "muted")), width)
            )
        return rows

    @property
    def _place(self) -> tuple[str, Agent | None]:
        return self._places[self._rows.highlighted or 0]

    def _suggest(self, field: str) -> Mapping[str, str]:
        if field == "model":
            used = [seat.model for seat in self._seats.values() if seat.model != Roster.NO_MODEL]
            return self._offers | dict.fromkeys(used, "at this table")
        if field == "panel":
            return {
                name: pluralize(len(each), "seat") for name, each in self._roster.panels.items()
            }
        return persona_briefs() if field == "persona" else {}

    def _edit(self, title: str, panel: str, old: Agent | None, order: tuple[str, ...]) -> None:
        known = {"panel": panel} | (old.model_dump(exclude_none=True) if old else {})
        fields = {field: known.get(field, "") for field in order}
        self.app.push_screen(SeatForm(title, fields, self._suggest, partial(self._put, old)))

    def _put(self, old: Agent | None, fields: dict[str, str]) -> None:
        panel = fields.pop("panel")
        new = Agent(**{field: value or None for field, value in fields.items()})
        self._changed(self._roster.put_seat(panel, new, old))

    def _rename(self, panel: str, fields: dict[str, str]) -> None:
        self._roster.rename_panel(panel, fields["panel"])
        self._changed()

    def on_option_list_option_selected(self) -> None:
        panel, agent = self._place
        if agent:
            self._edit(f"Seat · {agent.name}", panel, agent, _FIELDS)
        else:
            rename = partial(self._rename, panel)
            self.app.push_screen(
                SeatForm("Rename the panel", {"panel": panel}, lambda _: {}, rename)
            )

    def action_add(self, panel: bool = False) -> None:
        if panel:
            self._edit("New panel, and its first seat", "", None, ("panel", *_FIELDS[:-1]))
        else:
            self._edit("New seat", self._place[0], None, _FIELDS)

    def action_remove(self) -> None:
        try:
            self._roster.remove(*self._place)
        except RoundtableError as error:
            self.app.notify(str(error), severity="error")
        self._changed()

    def action_save(self) -> None:
        if not self._roster.is_changed:
            self.dismiss(None)
            return
        try:
            save_panels(self._constitution, self._roster.to_panels())
        except RoundtableError as error:
            self.app.notify(str(error), severity="error", timeout=10)
        else:
            self.dismiss(True)

    def action_close(self) -> None:
        if self._roster.is_changed:
            answers = {"save": "Save them", "discard": "Discard them"}
            self.app.push_screen(AskWhich("Seats", "There are changes.", answers), self._leave)
        else:
            super().action_close()

    def _leave(self, answer: str | None) -> None:
        if answer == "save":
            self.action_save()
        elif answer:
            self.dismiss(None)
