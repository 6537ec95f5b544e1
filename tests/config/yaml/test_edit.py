import pytest

from roundtable_tui.config.yaml.document import read_document
from roundtable_tui.config.yaml.edit import set_value
from roundtable_tui.errors import InputError


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "a:\n  b: new\n"),
        ("# top\nz: 1", "# top\nz: 1\na:\n  b: new\n"),
        ("A:\n    B: 'old'  # why\n# end\n", "A:\n    B: new  # why\n# end\n"),
        ("a:  # here\n    c: 1\n", "a:  # here\n    b: new\n    c: 1\n"),
        ("a:\nz: 1\n", "a:\n  b: new\nz: 1\n"),
        ("a:\n  b:  # none\n", "a:\n  b: new  # none\n"),
        ("a:\n  b: |\n    old\nz: 1\n", "a:\n  b: new\nz: 1\n"),
        ("a: {c: 1}\n", 'a: {"b": "new", c: 1}\n'),
        ("a: null\n", 'a: {"b": "new"}\n'),
        ('{"a": {"b": "old"}}\n', '{"a": {"b": "new"}}\n'),
    ],
)
def test_setting_a_value_leaves_the_rest_alone(project, before, after):
    path = project / "f.yaml"
    path.write_text(before)
    set_value(path, ("a", "b"), "new")
    assert path.read_text() == after


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_setting_a_value_keeps_encoding_endings_mode_and_links(project, encoding):
    real = project / "real.yaml"
    link = project / "link.yaml"
    real.write_bytes("# café\r\nname: old\r\n".encode(encoding))
    real.chmod(0o600)
    link.symlink_to(real)
    set_value(link, ("name",), "日: #")
    assert real.read_bytes() == '# café\r\nname: "\\u65E5: #"\r\n'.encode(encoding)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600


def test_setting_a_value_creates_the_file_and_its_folder(project):
    set_value(project / "new" / "f.yaml", ("model",), "local:tiny")
    assert read_document(project / "new" / "f.yaml").data == {"model": "local:tiny"}


@pytest.mark.parametrize(
    "before", ["a: {b: {c: 1}}\n", "a: text\n", "a: &x {b: 1}\nz: *x\n", "a: ["]
)
def test_setting_a_value_never_loses_anything(project, before):
    path = project / "f.yaml"
    path.write_text(before)
    with pytest.raises(InputError):
        set_value(path, ("a", "b"), "new")
    assert path.read_text() == before


@pytest.mark.parametrize(
    "rest",
    [
        "---\nnothing: null\ntilde: ~\nflag: True\n",
        "wide:\n    x:   1\nnarrow:\n  flush:\n  - 1\n  indented:\n    - 2\n",
        "flow: { x: 1 }\nwrapped: one\n  two\n",
    ],
)
def test_setting_a_value_does_not_reformat_other_lines(project, rest):
    path = project / "f.yaml"
    path.write_text(f"{rest}name: old\n")
    set_value(path, ("name",), "new")
    assert path.read_text() == f"{rest}name: new\n"


def test_an_empty_value_is_filled_in_on_its_own_line(project):
    path = project / "f.yaml"
    path.write_text("name:\n# why\nz: 1\n")
    set_value(path, ("name",), "new")
    assert path.read_text() == "name: new\n# why\nz: 1\n"
