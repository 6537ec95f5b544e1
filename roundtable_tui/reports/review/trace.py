"""Word how a finding was judged, for the screen."""

from roundtable_tui.reports.result.review import list_trace
from roundtable_tui.reports.text.wording import fixed_words, plain_words
from roundtable_tui.session.review import FindingState


def word_trace(state: FindingState) -> list[str]:
    """The last line gives the cause of the finding's status."""
    trace = [plain_words(line) for line in list_trace(state)]
    if state.since_earlier == "fixed":
        return [fixed_words(line) for line in trace]
    return trace
