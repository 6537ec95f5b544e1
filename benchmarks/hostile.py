"""The readers, on input made to slow them: eight times as much may take sixteen times as long."""

import signal
import time
from contextlib import suppress

from benchmarks.figures import alone
from roundtable_tui.config.algorithms.load import algorithm_from_document
from roundtable_tui.config.yaml.document import parse_document
from roundtable_tui.errors import InputError
from roundtable_tui.providers.base import ProviderError
from roundtable_tui.providers.openai.stream import StreamReader
from roundtable_tui.replies import formats
from roundtable_tui.replies.prose import UnreadableReply, extract_preview, extract_prose
from roundtable_tui.workflows.quorum import similarity

_SMALL, _TIMES = 16_000, 8
# Linear time gives 8, and quadratic time 64. Below the floor, the clock's noise is the larger part.
_MOST, _FLOOR = 16, 0.001
_GIVEN_UP_AFTER = 15
_OPTIONS = {"A": "PostgreSQL", "B": "MongoDB"}
_KEY = "sk-aaaaaaaaaaaaaaaab"
_DELTA = 'data: {"choices": [{"delta": {"content": "'

# An input is a start, a middle that is repeated with a count in place of §, and an end.
_WORDS = [
    ("", middle, "")
    for middle in (
        *"{}[\"'`~*#>\\ \na1",
        *(
            "{\n",
            "{}\n",
            "{} ",
            ':"',
            ':"\\"',
            ', "a',
            "`a",
            "```",
            "```json\n",
            "```json ",
            "~~~\n",
        ),
        *("<think>", "</think>", "<think>a</think>", '{"vote": "A"}\n', '{"a": {"vote": 1}}\n'),
        *(
            '"text": "',
            '"text": "\\',
            "**Vote:** A\n",
            "vote:",
            "not ",
            "no a§ ",
            "a b ",
            "**a ",
            "1,",
        ),
    )
]
_BLOCKS = [
    ('{"vote": "A", "reasoning": ', "[", "}"),
    ('{"vote": "A",', " ", "x}"),
    ('{"vote": "A"', ", ", "}"),
    ('{"vote": "A", ', "'", "}"),
    ('{"vote": "A", ', '"k§": 1, ', "}"),
    ('{"vote": "A (', "b ", '"}'),
    ('{"vote": "A', "*", 'x"}'),
    ('{"vote": "A", "concerns": [', '{"text": "§", "severity": "high"},', "]}"),
    ('{"options": [', '{"title": "§"},', "]}"),
    ('{"steps": [', '"§",', "]}"),
    ("Vote: ", "option ", ""),
]
_STREAMS = [
    *(
        ("", middle, "")
        for middle in ("a", "\n", "\r", ": alive\n", "data: {\n", "data:\n", "<", "[")
    ),
    ("", _DELTA + 'a"}}]}\n\n', ""),
    (_DELTA, "sk-a", '"}}]}\n\n'),
    ('data: {"error": "', "model ", '"}\n\n'),
    ('data: {"error": "', "sk-", '"}\n\n'),
    ("<html>", "<a ", ""),
]
_ALGORITHMS = [
    *(("", middle, "") for middle in ("[", "- ", " ", "\n", "# a\n", "---\n", "k§: 1\n", '"', "`")),
    ("name: ", "a ", ""),
    ("name: ", "1", "x"),
    ("extends: ", "ab", ""),
    ("", "ab", ": 1"),
    ("if_", "a_panel_", ": halt"),
    ("", "if_p§_objects: halt\n", ""),
    ("", "action_a§: Do it\n", ""),
    ("weight_panel:\n", "  p§: 1\n", ""),
    ("within_panel: {threshold: ", "9", "%}"),
    ("panel_priority: [", "p§, ", "]"),
    ("policies:\n", "- {id: p§, rule: r}\n", ""),
    ("a: &a {b: 1}\nc:\n", "- {<<: *a}\n", ""),
    ("<<: [", "{k§: 1}, ", "]"),
    ('{"description": "', '\\"', '"}'),
]


def _read_reply(text):
    for form in (formats.ballot(_OPTIONS, []), formats.proposals(1, 5), formats.plan()):
        with suppress(UnreadableReply):
            form.read(text)


def _read_stream(text):
    reader, data = StreamReader([_KEY]), text.encode()
    with suppress(ProviderError):
        for start in range(0, len(data), 16):
            list(reader.feed(data[start : start + 16]))
        list(reader.end())


def _load_algorithm(text):
    with suppress(InputError):
        algorithm_from_document(parse_document(text, "hostile.yaml"), {})


def _compare(text):
    one, other = similarity.normalize_reply(text), similarity.normalize_reply(f"So {text[::-1]}")
    return similarity.text_similarity(one, other), similarity.are_contradictory(one, other)


_READERS = {
    "The reply reader": (_read_reply, _WORDS + _BLOCKS),
    "A reply's prose and preview": (
        lambda text: (extract_prose(text), extract_preview(text)),
        _WORDS + _BLOCKS,
    ),
    "The stream reader": (_read_stream, _STREAMS),
    "The algorithm loader": (_load_algorithm, _ALGORITHMS),
    "The likeness of two replies": (_compare, _WORDS),
}


def _seconds(read, shape, size):
    start, middle, end = shape
    repeats = (middle.replace("§", f"{count:05}") for count in range(size // len(middle)))
    text, times = start + "".join(repeats) + end, []
    while len(times) < 3 and sum(times) < 0.2:
        began = time.process_time()
        read(text)
        times.append(time.process_time() - began)
    return min(times)


def _growth(read, shapes):
    """In words, and whether it is linear."""
    worst = slowest = 0
    for shape in shapes:
        # A timer of CPU time would coarsen the clock that we measure by.
        signal.setitimer(signal.ITIMER_REAL, _GIVEN_UP_AFTER)
        try:
            small, large = (_seconds(read, shape, size) for size in (_SMALL, _SMALL * _TIMES))
        except KeyboardInterrupt:
            return f"over {_GIVEN_UP_AFTER} s on `{shape}`", False
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        worst, slowest = max(worst, large / max(small, _FLOOR)), max(slowest, large)
        if worst > _MOST:
            return f"{worst:.0f}× the time on `{shape}`", False
    return f"at worst {worst:.1f}× the time, and {slowest:.2f} s", True


def linear_time():
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for name, (read, shapes) in _READERS.items():
        measured, is_linear = _growth(read, shapes)
        work = f"{name}, {len(shapes)} hostile inputs at {_TIMES}× the size"
        yield alone(work, measured, f"≤ {_MOST}×", is_linear)
