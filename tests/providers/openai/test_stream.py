import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roundtable_tui.providers.base import ProviderError, Text
from roundtable_tui.providers.lines import MAX_LINE_BYTES
from roundtable_tui.providers.openai.stream import StreamReader

KEY = "abab-abab-key"
DONE = b"data: [DONE]\n\n"
FIELD_NAMES = "choices delta message content text usage cost prompt_tokens error code finish_reason"
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(FIELD_NAMES.split()), inner, max_size=4)
    ),
)


def delta_json(text, **options):
    return json.dumps({"choices": [{"delta": {"content": text}}]}, ensure_ascii=False, **options)


def event(text):
    return f"data: {delta_json(text)}\n\n".encode()


def read_text(body, size=2**16):
    """Feed a body to a reader in pieces of `size` bytes, and return the text of the reply."""
    reader = StreamReader([KEY])
    pieces = (body[start : start + size] for start in range(0, len(body), size))
    chunks = [chunk for piece in pieces for chunk in reader.feed(piece)] + [*reader.end()]
    return "".join(chunk.text for chunk in chunks if isinstance(chunk, Text))


@given(st.lists(st.text() | st.sampled_from([KEY, KEY[:4], KEY[4:], "ab"])), st.integers(1, 40))
def test_the_text_is_the_same_however_it_is_chunked(texts, size):
    texts = ["é", *texts]
    body = b"".join(map(event, texts)) + DONE
    assert read_text(body, size) == "".join(texts).replace(KEY, "[redacted]")


@given(
    st.lists(
        st.binary()
        | st.sampled_from([b"data:", b"\n", DONE, b"[" * 5000])
        | JSON_VALUES.map(lambda value: f"data: {json.dumps(value)}\n\n".encode())
        | JSON_VALUES.map(lambda value: f'data: {{"choices": [{json.dumps(value)}]}}\n\n'.encode())
    )
)
def test_any_bytes_give_a_reply_or_a_provider_error(pieces):
    with suppress(ProviderError):
        assert read_text(b"".join(pieces)).strip()


@pytest.mark.parametrize(
    "body",
    [
        (event("Hi") + DONE).replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + event("Hi") + b"data:[DONE]",
        b": ping\nevent: chunk\nid: 1\n" + event("Hi") + b"data:\n\n" + DONE + event("late"),
        ("data: " + delta_json("Hi", indent=1).replace("\n", "\ndata: ") + "\n\n").encode() + DONE,
        json.dumps({"choices": [{"message": {"content": "Hi"}}]}, indent=2).encode(),
        (event("H") + event("i") + DONE).replace(b"\n\n", b"\n"),
        b"  " + event("Hi").replace(b":", b":\r", 1) + DONE,
    ],
    ids=["crlf", "bom", "fields", "multi-line", "document", "no-blank-lines", "stray-whitespace"],
)
def test_variations_on_the_format_are_read(body):
    assert read_text(body, 7) == "Hi"


def test_unicode_line_separators_do_not_end_a_line():
    text = "one\u2028two\u2029three\x85four"
    assert read_text(event(text) + DONE, 7) == text


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "cut off"),
        (DONE, "empty reply"),
        (event("Hi") + event("there")[:20], "cut off"),
        (event("Do ") + b"data: {not\n\n" + event("use X") + DONE, "broken event"),
        (event("Hi") + b'error: {"message": "Out of memory"}\n\n' + DONE, "Out of memory"),
        (b'{"choices": [{"message": {"content": "H', "broke off"),
    ],
)
def test_a_damaged_stream_is_never_a_reply(body, message):
    with pytest.raises(ProviderError, match=message):
        read_text(body)


@pytest.mark.parametrize("unit", [b"x" * 64, b"x" * 1023 + b"\n", b"data: " + b"x" * 1023 + b"\n"])
def test_buffering_is_bounded(unit):
    # In pieces this small, a reader that rescanned its buffer would not finish.
    with pytest.raises(ProviderError, match="16 MiB"):
        read_text(unit * (2 * MAX_LINE_BYTES // len(unit)), 128)
