import pytest

from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.config.constitution.seating import NoModelError
from roundtable_tui.config.settings import Settings
from roundtable_tui.errors import InputError

SETTINGS = Settings(model="lab/qwen")


def write_and_load(project, text):
    (project / "roundtable.yaml").write_text(f"constitution:\n{text}")
    return load_constitution()


def test_the_default_is_five_panels_of_one_seat_with_their_own_personas():
    table = load_constitution().table(SETTINGS)
    assert list(table.panels) == ["architecture", "security", "data", "ux", "product"]
    assert len({seat.brief for seat in table.seats}) == 5
    assert len({seat.name for seat in table.seats}) == 5
    with pytest.raises(NoModelError):
        load_constitution().table(Settings())


def test_the_file_is_found_from_a_subfolder_and_seats_get_defaults(project, monkeypatch):
    write_and_load(
        project, "  panels:\n    Security:\n      agents: [{name: Morgan}, lab/llama@skeptic]\n"
    )
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    constitution = load_constitution()
    assert constitution.folder == project
    seats = constitution.table(SETTINGS).seats
    assert [(seat.name, seat.model, seat.persona) for seat in seats] == [
        ("Morgan", "lab/qwen", "threat-modeller"),
        ("Sam", "lab/llama", "skeptic"),
    ]


def test_the_moderator_defaults_to_the_model_and_then_to_the_first_seat(project):
    constitution = write_and_load(project, "  panels: {ux: {agents: [lab/first]}}")
    choices = [Settings(), SETTINGS, Settings(model="lab/qwen", moderator="lab/chair")]
    moderators = [constitution.table(settings).moderator.model for settings in choices]
    assert moderators == ["lab/first", "lab/qwen", "lab/chair"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  pannels: {}", r"roundtable.yaml:2.*'panels'"),
        ("  panels: {ux: {agents: [{modle: x}]}}", r":2.*'model'"),
        ("  panels: {ux: {agents: [{command: [rm]}]}}", "own config.yaml"),
        ("  endpoints: {lab: {url: 'http://127.0.0.1:1'}}", "own config.yaml"),
        ("  panels: {ux: {agents: ['openai/http://127.0.0.1:1']}}", "address is refused"),
        ("  panels: {ux: {agents: [{name: Sam}, {name: sam}]}}", "taken"),
        ("  panels: {ux: {agents: [" + "m, " * 65 + "]}}", "at most 64"),
        ("  policies: [{id: p, trigger: securty_panel, rule: r}]", r":2.*'security'"),
    ],
)
def test_a_mistake_is_refused_with_its_line(project, text, message):
    with pytest.raises(InputError, match=message):
        write_and_load(project, text)
