import re

import pytest

from roundtable_tui.config.constitution.edit import save_panels
from roundtable_tui.config.constitution.load import Panel, load_constitution
from roundtable_tui.config.constitution.roster import Roster
from roundtable_tui.config.constitution.seating import Agent
from roundtable_tui.config.settings import Settings
from roundtable_tui.config.starters import CONSTITUTION_TEMPLATES, create_constitution_file
from roundtable_tui.errors import InputError

COMMENTED = """\
# top
constitution:
  panels:  # who
    # before
    security:
      description: "a # b"
      agents:
        - lab/a  # first
        # between
        - name: Noor  # inside
          persona: |
            Careful.
    data: {agents: [lab/b]}  # flow
    ux:
  # after
  name: Orders
"""


def change_and_save_seats():
    """Replace a seat, add a seat and add a panel, then check that they load again."""
    constitution = load_constitution()
    roster = Roster(constitution, Settings())
    panel, agents = next(iter(roster.panels.items()))
    roster.put_seat(panel, Agent(name="山田: #1", model="lab/x"), agents[0])
    roster.put_seat(panel, Agent(persona="no"))
    roster.put_seat("legal", Agent(model="lab/y"))
    save_panels(constitution, roster.to_panels())
    assert load_constitution().charter.panels == roster.to_panels()


@pytest.mark.parametrize(
    "text",
    [COMMENTED, COMMENTED.replace("\n", "\r\n"), "# only", "constitution:\n  name: x  # kept", ""],
)
def test_comments_and_line_endings_are_kept(project, text):
    path = project / "roundtable.yaml"
    path.write_bytes(text.encode())
    change_and_save_seats()
    after = path.read_bytes().decode()
    for comment in re.findall(r"#[^\r\n]*", text):
        assert comment in after
    assert ("\r\n" in after) == ("\r\n" in text)


@pytest.mark.parametrize("template", CONSTITUTION_TEMPLATES)
def test_every_template_can_be_changed(project, template):
    create_constitution_file(project / "roundtable.yaml", template)
    change_and_save_seats()


@pytest.mark.parametrize("text", ['{"constitution": {"panels": {"a": {}}}}', "constitution: {}"])
def test_a_layout_that_cannot_be_edited_is_left_alone(project, text):
    path = project / "roundtable.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match="left as it is"):
        change_and_save_seats()
    assert path.read_text() == text


def test_removing_a_panel_keeps_its_comments_and_those_of_its_neighbours(project):
    path = project / "roundtable.yaml"
    path.write_text(
        "constitution:\n"
        "  panels:\n"
        "    ux:  # on ux\n"
        "    # above data\n"
        "    data:  # on data\n"
        "      agents: [lab/a]\n"
        "    # above legal\n"
        "    legal:\n"
    )
    save_panels(load_constitution(), {"ux": Panel(), "legal": Panel()})
    assert path.read_text() == (
        "constitution:\n"
        "  panels:\n"
        "    ux:  # on ux\n"
        "    # above data\n"
        "    # on data\n"
        "    # above legal\n"
        "    legal:\n"
    )


def test_panels_that_come_from_a_merge_are_left_alone(project):
    path = project / "roundtable.yaml"
    text = "constitution:\n  panels:\n    <<: {ux: {}, data: {}}\n"
    path.write_text(text)
    with pytest.raises(InputError, match="left as it is"):
        change_and_save_seats()
    assert path.read_text() == text
