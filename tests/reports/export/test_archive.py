import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roundtable_tui.errors import InputError
from roundtable_tui.reports.export import archive
from roundtable_tui.reports.export.archive import read_archive, render_archive
from roundtable_tui.reports.export.formats import FORMATS, render_export
from roundtable_tui.session import events as e
from roundtable_tui.session.table import Crew
from roundtable_tui.store.sessions import Store
from tests.support.records import hostile, mitigated


def exported(record):
    return render_archive("k3f9a2", record.session, record.pieces)


def read(content):
    Path("in.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_archive(Path("in.json"))


def edited(text, keys, value):
    data = inner = json.loads(text)
    for key in keys[:-1]:
        inner = inner[key]
    inner[keys[-1]] = value
    return json.dumps(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_export_import_export_changes_nothing(encoding, tmp_path):
    attached = e.Attachment(path="a.txt", content="exact\r\n\x1b[0m\x9b 缓存")
    record = mitigated().add(e.PersonSpoke(text="More 🤔", attachments=(attached,)))
    record.add(e.BuildRequested(crew=Crew())).add(e.Inspected(diff="+a line\r\n"))
    first = exported(record)
    async with Store(tmp_path / "elsewhere.db") as store:
        id, _ = await store.import_session(*read(first.replace("\n", "\r\n").encode(encoding)))
        assert await store.load(id) == record.session
        assert render_archive(id, await store.load(id), await store.pieces(id)) == first
    assert first.isascii()


def test_control_characters_are_cleaned_on_the_way_in():
    _, session, pieces = read(exported(hostile("a\x1b]0;x\x07\u202e")))
    assert session.topic.question == "a␛]0;x␇"
    # The one that is left is an attached file's, which is kept exactly.
    assert render_archive("k3", session, pieces).count("\\u001b") == 1


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (["format"], "other", "not an exported session"),
        (["version"], 2, "version 2"),
        (["session"], "../../x", "at session"),
        (["session"], "k3\n", "at session"),
        (["session"], "last", "cannot be a session's id"),
        (["events"], [], "does not begin"),
        (["events", 1], {"kind": "round_opened"}, "event 1 cannot follow"),
        (["events", 1, "kind"], "teleported", "newer version"),
        (["events", 1, "at"], 1e15, "a time that cannot be"),
        (["events", 3, "attempt"], 10**30, "too large"),
        (["events", -1, "verdict", "option"], "Z", "contradict"),
        (["events", 4, "usage", "priced_usd"], "nan", "valid number"),
        (["pieces", 0, 0], 999, "belongs to no turn"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(keys, value, message):
    with pytest.raises(InputError, match=message):
        read(edited(exported(mitigated()), keys, value))


@pytest.mark.parametrize("content", [b"", b"\xff\x00\xfe", b"[" * 10**5, b'{"a": NaN}', b'{"a": '])
def test_what_is_not_json_is_refused(content):
    with pytest.raises(InputError, match="not JSON"):
        read(content)


def test_a_file_past_the_limit_or_missing_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="over the limit"):
        read(exported(mitigated()))
    with pytest.raises(InputError, match="Cannot read"):
        read_archive(Path("gone.json"))


def places(value, keys=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*keys, key)
            yield from places(value[key], (*keys, key))


SOUND = exported(mitigated())
ODD = [None, -1, 0, 7, 0.5, "", "Z", "nan", "inf", "1e999", [], {}, {"Z": "Z"}, True]


@given(st.sampled_from(list(places(json.loads(SOUND)))), st.sampled_from(ODD))
def test_whatever_is_changed_the_file_is_refused_or_fully_usable(keys, value):
    archived = None
    with suppress(InputError):
        archived = read(edited(SOUND, keys, value))
    if archived:
        assert all(render_export(archived.id, archived.session, format) for format in FORMATS)
        assert read(render_archive(*archived)) == archived
