import pytest

from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.config.constitution.seating import NoModelError, make_seat
from roundtable_tui.config.settings import Settings, load_settings, save_setting
from roundtable_tui.errors import InputError

SETTINGS = Settings(model="lab/qwen")


def load(project, text):
    (project / "roundtable.yaml").write_text(f"constitution:\n{text}")
    return load_constitution()


def test_the_default_is_five_panels_of_one_seat_with_their_own_personas():
    table = load_constitution().table(SETTINGS)
    assert list(table.panels) == ["architecture", "security", "data", "ux", "product"]
    assert len({each.brief for each in table.seats}) == len({s.name for s in table.seats}) == 5
    with pytest.raises(NoModelError):
        load_constitution().table(Settings())


def test_it_is_found_from_a_folder_below_and_its_blanks_are_filled(project, monkeypatch):
    load(project, "  panels:\n    Security:\n      agents: [{name: Morgan}, lab/llama@skeptic]\n")
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    constitution = load_constitution()
    assert constitution.folder == project
    assert [(s.name, s.model, s.persona) for s in constitution.table(SETTINGS).seats] == [
        ("Morgan", "lab/qwen", "threat-modeller"),
        ("Sam", "lab/llama", "skeptic"),
    ]


def test_the_moderator_defaults_to_the_model_and_then_to_the_first_seat(project):
    constitution = load(project, "  panels: {ux: {agents: [lab/first]}}")
    choices = [Settings(), SETTINGS, Settings(model="lab/qwen", moderator="lab/chair")]
    moderators = [constitution.table(each).moderator.model for each in choices]
    assert moderators == ["lab/first", "lab/qwen", "lab/chair"]


@pytest.mark.parametrize(
    ("written", "model", "persona"),
    [
        ("vertex_ai/claude@20250514", "vertex_ai/claude@20250514", ""),
        ("vertex_ai/claude@20250514@skeptic", "vertex_ai/claude@20250514", "skeptic"),
        ("claude@librarian", "claude", "librarian"),
        ("cloudflare/@cf/llama", "cloudflare/@cf/llama", ""),
    ],
)
def test_a_trailing_name_is_a_persona_only_where_it_can_be_one(written, model, persona):
    made = make_seat(written, "Sam", SETTINGS)
    assert (made.model, made.persona) == (model, persona)


@pytest.mark.parametrize(
    ("text", "words"),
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
def test_a_mistake_is_refused_with_its_place(project, text, words):
    with pytest.raises(InputError, match=words):
        load(project, text)


def test_a_saved_setting_keeps_the_rest_of_the_file(home):
    (home / "config.yaml").write_text("# Mine.\nlimits: {retries: 1}\n")
    save_setting("model", "local:tiny")
    assert (load_settings().model, load_settings().limits.retries) == ("local:tiny", 1)
    assert "# Mine." in (home / "config.yaml").read_text()
