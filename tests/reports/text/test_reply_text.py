import pytest

from roundtable_tui.reports.text.reply_text import format_reply_body
from roundtable_tui.session.parsed_replies import Ballot, Proposal, Proposals

LEFT_OUT = ("Use both",)


@pytest.mark.parametrize(
    "reply",
    [
        Ballot(vote="A", left_out=LEFT_OUT),
        Proposals(options=(Proposal(title="Kafka"),), left_out=LEFT_OUT),
    ],
)
def test_an_option_that_was_not_taken_is_named(reply):
    assert format_reply_body("My view.", reply).endswith("- Left out: Use both")
