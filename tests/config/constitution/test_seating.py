import pytest

from roundtable_tui.config.constitution.seating import make_seat
from roundtable_tui.config.settings import Settings

SETTINGS = Settings(model="lab/qwen")


@pytest.mark.parametrize(
    ("reference", "model", "persona"),
    [
        ("vertex_ai/claude@20250514", "vertex_ai/claude@20250514", ""),
        ("vertex_ai/claude@20250514@skeptic", "vertex_ai/claude@20250514", "skeptic"),
        ("claude@librarian", "claude", "librarian"),
        ("cloudflare/@cf/llama", "cloudflare/@cf/llama", ""),
    ],
)
def test_a_trailing_name_is_a_persona_only_where_it_can_be_one(reference, model, persona):
    seat = make_seat(reference, "Sam", SETTINGS)
    assert (seat.model, seat.persona) == (model, persona)
