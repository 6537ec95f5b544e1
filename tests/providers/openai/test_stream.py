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
NAMES = "choices delta message content text usage cost prompt_tokens error code finish_reason"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=4)
    ),
)


def delta(text, **options):
    return json.dumps({"choices": [{"delta": {"content": text}}]}, ensure_ascii=False, **options)


def event(text):
    return f"data: {delta(text)}\n\n".encode()


def read(body, size=2**16):
    reader = StreamReader([KEY])
    pieces = (body[at : at + size] for at in range(0, len(body), size))
    chunks = [chunk for piece in pieces for chunk in reader.feed(piece)] + [*reader.end()]
    return "".join(chunk.text for chunk in chunks if isinstance(chunk, Text))


@given(st.lists(st.text() | st.sampled_from([KEY, KEY[:4], KEY[4:], "ab"])), st.integers(1, 40))
def test_the_text_is_the_same_however_it_is_cut(texts, size):
    texts = ["é", *texts]
    body = b"".join(map(event, texts)) + DONE
    assert read(body, size) == "".join(texts).replace(KEY, "[redacted]")


@given(
    st.lists(
        st.binary()
        | st.sampled_from([b"data:", b"\n", DONE, b"[" * 5000])
        | VALUES.map(lambda value: f"data: {json.dumps(value)}\n\n".encode())
        | VALUES.map(lambda value: f'data: {{"choices": [{json.dumps(value)}]}}\n\n'.encode())
    )
)
def test_any_bytes_give_a_reply_or_a_provider_error(pieces):
    with suppress(ProviderError):
        assert read(b"".join(pieces)).strip()


@pytest.mark.parametrize(
    "body",
    [
        (event("Hi") + DONE).replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + event("Hi") + b"data:[DONE]",
        b": ping\nevent: chunk\nid: 1\n" + event("Hi") + b"data:\n\n" + DONE + event("late"),
        ("data: " + delta("Hi", indent=1).replace("\n", "\ndata: ") + "\n\n").encode() + DONE,
        json.dumps({"choices": [{"message": {"content": "Hi"}}]}, indent=2).encode(),
    ],
    ids=["crlf", "bom", "fields", "multi-line", "document"],
)
def test_dialects(body):
    assert read(body, 7) == "Hi"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "cut off"),
        (DONE, "empty reply"),
        (event("Hi") + event("there")[:20], "cut off"),
        (event("Do ") + b"data: {not\n\n" + event("use X") + DONE, "broken event"),
        (event("Hi") + b'error: {"message": "Out of memory"}\n\n' + DONE, "Out of memory"),
        (b'{"choices": [{"message": {"content": "H', "broke off"),
    ],
)
def test_a_damaged_stream_is_never_a_reply(body, words):
    with pytest.raises(ProviderError, match=words):
        read(body)


@pytest.mark.parametrize("unit", [b"x" * 64, b"x" * 1023 + b"\n", b"data: " + b"x" * 1023 + b"\n"])
def test_what_is_held_is_bounded(unit):
    # In pieces this small, a reader that looked at its buffer again would not finish.
    with pytest.raises(ProviderError, match="16 MiB"):
        read(unit * (2 * MAX_LINE_BYTES // len(unit)), 128)
