import contextlib
import json
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from roundtable_tui.config.yaml.document import parse_document, read_document
from roundtable_tui.errors import InputError
from roundtable_tui.frozen import Frozen


class Server(Frozen):
    key_env: str = "KEY"
    retries: int = 3
    mode: Literal["fast", "very_safe"] = "fast"


class Sample(Frozen):
    name: str = ""
    version: str = ""
    main: Server = Server()
    servers: dict[str, Server] = Field(default_factory=dict)
    seats: list[Server | str] = Field(default_factory=list)


ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")
SAMPLE_TEXT = 'name: Café\nversion: "1.10"\nservers:\n  Lab:\n    key_env: K\n    mode: very_safe\n'
EXPECTED = Sample(
    name="Café", version="1.10", servers={"Lab": Server(key_env="K", mode="very_safe")}
)


def load_sample(content):
    return parse_document(content, "f.yaml").validate(Sample)


@pytest.mark.parametrize(
    "content",
    [
        *(SAMPLE_TEXT.encode(encoding) for encoding in ENCODINGS),
        SAMPLE_TEXT.replace("\n", "\r\n"),
        SAMPLE_TEXT.replace("\n", "\r"),
        SAMPLE_TEXT.replace(" ", "\xa0"),
        f"```yaml\n{SAMPLE_TEXT}```\n",
        SAMPLE_TEXT.replace('"1.10"', "1.10"),
        SAMPLE_TEXT.replace("key_env", "Key-Env").replace("servers", "SERVERS"),
        SAMPLE_TEXT.replace("very_safe", "Very Safe"),
        f"---\n{SAMPLE_TEXT}main:\nseats:\n---\n",
        json.dumps(EXPECTED.model_dump(), indent="\t"),
    ],
)
def test_another_way_of_saving_or_typing_gives_the_same_result(content):
    assert load_sample(content) == EXPECTED


@pytest.mark.parametrize("name", ["João", "Año", "Åsa", "it’s"])
def test_a_short_windows_1252_file_is_not_taken_for_another_code_page(name):
    assert load_sample(f"name: {name}\n".encode("cp1252")).name == name


@pytest.mark.parametrize("content", ["", "# nothing\n", "---\n", "{}", b"\xef\xbb\xbf"])
def test_an_empty_file_takes_the_defaults(content):
    assert load_sample(content) == Sample()


@pytest.mark.parametrize("typed", ["no", "true", "007", "1e3", "12:30", "2026-01-02"])
def test_a_scalar_stays_as_typed_where_text_is_wanted(typed):
    assert load_sample(f"name: {typed}").name == typed


def test_anchors_merge_and_an_empty_entry_is_a_default_one():
    servers = load_sample(
        "servers: {a: &a {retries: 1, mode: fast}, b: {<<: *a, retries: 2}, c: }"
    ).servers
    assert [server.retries for server in servers.values()] == [1, 2, 3]


def test_control_characters_and_lone_surrogates_are_replaced():
    assert load_sample('name: "\\e[31m \x07"').name == "␛[31m ␇"
    assert load_sample('{"name": "\\ud83d\\ude00 \\ud83d"}').name == "😀 \ufffd"


# Each line doubles the size of the one above it.
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name: x\nservrs: {}", "f.yaml:2: unknown key 'servrs'. Did you mean 'servers'"),
        ("seats:\n - a\n - retrys: 1", "f.yaml:3: unknown key 'retrys'. Did you mean 'retries'"),
        ("main:\n  mode: fsat", "f.yaml:2: unknown mode 'fsat'. Did you mean 'fast'"),
        ("main:\n  retries: true", "f.yaml:2: retries: expected a whole number, not 'true'"),
        ("main:\n\tretries: 1", "f.yaml:2: a tab"),
        ("name: a\nname: b", "f.yaml:2: duplicate key 'name'"),
        ("name: a\nNAME: b", "f.yaml:2: duplicate key 'NAME'"),
        ('{"name": "a",\n"name": "b"}', "f.yaml:2: duplicate key 'name'"),
        ("name: [a\nmain: b", "f.yaml:2: .* from line 1"),
        ("name: a\n---\nname: b", "f.yaml:3: a second document"),
        ('{\n// why\n"name": "a"}', "f.yaml:2: '//'"),
        ("- a", "f.yaml:1: expected keys"),
        ("name: !!python/object/apply:os.getcwd []", "f.yaml:1: the tag"),
        ("seats: &a [*a]", "f.yaml:1: no anchor"),
        (b"\x89PNG\0\0\x81", "not a text file"),
        pytest.param("#" * 1_000_001, "larger than 1 MB", id="large"),
        pytest.param("[" * 100_000, "nested more than 50", id="deep"),
        pytest.param(ALIAS_BOMB, "aliases", id="bomb"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(content, message):
    with pytest.raises(InputError, match=message):
        load_sample(content)


def test_a_part_is_found_in_any_case_and_errors_point_into_it():
    document = parse_document("name: x\nMain:\n  retries: 9\n", "f.yaml")
    assert document.validate(Server, keys=("main",)).retries == 9
    assert str(document.error_at(("main", "retries", "gone"), "Too many.")) == "f.yaml:3: Too many."


def test_a_missing_file_or_a_folder_cannot_be_read(project):
    for path in (project / "gone.yaml", project):
        with pytest.raises(InputError, match="cannot be read"):
            read_document(path)


@given(st.binary(max_size=40) | st.text("name:s ev[]{},-&*!|>'\"#\n\t?<%1.", max_size=40))
def test_any_bytes_load_or_are_refused(content):
    with contextlib.suppress(InputError):
        assert isinstance(load_sample(content), Sample)
