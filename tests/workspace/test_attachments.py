import os

import pytest

from roundtable_tui.errors import InputError
from roundtable_tui.workspace import attachments
from roundtable_tui.workspace.attachments import complete_path, find_mentions, read_attachments
from tests.support.repository import write_files

KEY_BODY = "a1B2c3D4" * 5


def attached_paths(attached):
    return [file.path for file in attached.files]


def test_content_is_exact_and_the_path_is_clean(project):
    content = "one\r\n\x1b[31mtwo\t[/bold]\n"
    write_files(project, {"a\x1b]0;x.txt": content})
    attached = read_attachments([".", "a\x1b]0;x.txt"], project)
    assert [(file.path, file.content) for file in attached.files] == [("a␛]0;x.txt", content)]
    assert attached.notes == ()


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(
            (encoding, "The café’s budget is €5.\r\n")
            for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        ("cp1250", "Usługa zamówień musi działać także w święta.\n"),
        ("shift_jis", "注文サービスのデータベースをどれにするか、来週までに決めてください。\n" * 3),
    ],
)
def test_text_is_read_in_the_encoding_it_was_saved_in(project, encoding, text):
    write_files(project, {"a.txt": text.encode(encoding)})
    assert read_attachments(["a.txt"], project).files[0].content == text


def test_ignore_files_apply_from_the_repository_root_down(project):
    write_files(project.parent, {".gitignore": "*.py\n"})
    rules = {
        ".git/info/exclude": "mine.txt\n",
        ".gitignore": "\ufeff*.log\r\n!\r\n/src/built/\r\n/top.py\r\n",
        "src/deep/.gitignore": "!kept.log\nlocal.py\n",
    }
    names = "top.py local.py a.log mine.txt built/x.py deep/kept.log deep/local.py"
    write_files(project, rules | {f"src/{name}": "x" for name in names.split()})
    attached = read_attachments(["src"], project)
    assert attached_paths(attached) == [
        "src/local.py", "src/top.py", "src/deep/.gitignore", "src/deep/kept.log",
    ]  # fmt: skip
    assert attached.notes == (
        "Left out, as git ignores it: src/a.log, src/built/, src/mine.txt, src/deep/local.py.",
    )
    assert attached_paths(read_attachments(["src/built", "src/a.log"], project)) == [
        "src/a.log",
        "src/built/x.py",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, "x") for name in (".env", ".ENV.local", "id_rsa", "tls.key", "secrets.yaml")),
        (".ssh/config", "Host x"),
        ("notes.txt", "-----BEGIN OPENSSH " + "PRIVATE KEY-----"),
        ("notes.txt", f"use sk-{KEY_BODY}".encode("utf-16")),
        (".env.example", f"STRIPE_SECRET_KEY={KEY_BODY}"),
        ("settings.py", f"URL = 'postgres://app:{KEY_BODY}@db/orders'"),
        ("long.txt", "x" * (attachments.MAX_FILE_CHARACTERS - 20) + f" ghp_{KEY_BODY}"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_secrets_are_left_out_even_when_named(project, name, content):
    write_files(project, {name: content})
    for path in (name, "."):
        attached = read_attachments([path], project)
        assert attached.files == ()
        assert attached.notes[0].startswith(f"Left out, as it may hold secrets: {name[:4]}")


def test_a_file_that_only_mentions_secrets_is_attached(project):
    files = {
        ".env.example": "OPENAI_API_KEY=sk-your-key-goes-here-before-you-run-it\n",
        "secrets.py": "token = read_token_from_oauth2_provider()\npassword = os.environ['PW']\n",
        "credentials/api.md": "Use Bearer authentication, and postgres://user:password@localhost.",
    }
    write_files(project, files)
    assert attached_paths(read_attachments(["."], project)) == list(files)


def test_binaries_pipes_and_links_out_are_listed_as_skipped(project):
    write_files(project, {"a.png": b"\x89PNG\r\n\x1a\n\0\0", "a.txt": "x", "../private.txt": "x"})
    os.mkfifo(project / "pipe")
    links = {"in": "a.txt", "loop": "loop", "out": "../private.txt", "up": ".."}
    for link, target in links.items():
        (project / link).symlink_to(target)
    attached = read_attachments(["."], project)
    assert attached_paths(attached) == ["a.txt"]
    assert attached.notes == (
        "Left out, as it is not text: a.png.",
        "Left out, as it is a link that leaves the folder: out, up.",
        "Left out, as it is a device, pipe or socket: pipe.",
    )
    assert read_attachments(["out", "pipe", "up/private.txt"], project).files == ()
    assert attached_paths(read_attachments(["../private.txt"], project)) == [
        str(project.parent / "private.txt")
    ]


def test_limits_hold_and_named_files_come_first(project):
    write_files(project, {f"big/{n}.txt": "é" * 300_000 for n in range(5)})
    attached = read_attachments(["big", "big/4.txt"], project)
    assert attached_paths(attached) == ["big/4.txt", "big/0.txt", "big/1.txt", "big/2.txt"]
    assert {file.content for file in attached.files} == {"é" * 100_000}
    assert [note.split()[0] for note in attached.notes] == ["Shortened", "Left"]


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("utf-8", "語"),
        ("utf-16", "żółw\n"),
        ("shift_jis", "注文サービスのデータベースを決める。\n"),
    ],
)
@pytest.mark.parametrize("start", ["", "a"])
def test_a_long_file_is_shortened_between_characters(project, encoding, line, start):
    text = start + line * 200_000
    write_files(project, {"long.txt": text.encode(encoding)})
    assert read_attachments(["long.txt"], project).files[0].content == text[:100_000]


def test_notes_stay_short_however_many_files(project, monkeypatch):
    monkeypatch.setattr(attachments, "MAX_ENTRIES", 300)
    write_files(project, {f"many/{n}.txt": "x" for n in range(400)})
    attached = read_attachments(["many"], project)
    assert len(attached.files) == 200
    assert attached.notes[0].startswith("Not looked through")
    assert attached.notes[1].endswith("and 95 more.")
    assert len("".join(attached.notes)) < 300


@pytest.mark.parametrize("path", ["gone.txt", "", "a\0b", "x" * 5000, "~nobody-here/x"])
def test_a_missing_path_is_refused(project, path):
    with pytest.raises(InputError, match="no such file or folder"):
        read_attachments([path], project)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See @a.py, and (@docs/). Then @a.py?", ["a.py", "docs/"]),
        ("""Read @"my notes.md" and @'docs/b.md'.""", ["my notes.md", "docs/b.md"]),
        ("All of @./", ["./"]),
        ("Mail me@a.py about @property or @missing.py @. @/ @..", []),
        ("@docs\ndef f(): ...\n```\n@a.py\n```", []),
        ("@" + "x" * 5000 + " @a\0 @~nobody-here", []),
    ],
)
def test_mentions_are_the_existing_paths_after_an_at_sign(project, text, found):
    write_files(project, {"a.py": "", "docs/b.md": "", "my notes.md": ""})
    assert find_mentions(text, project) == found


def test_completion_ignores_case_and_hides_dotfiles(project):
    write_files(
        project, {"README.md": "", "docs/b.md": "", "do.py": "", ".hidden": "", "d\x1b": ""}
    )
    assert complete_path("", project) == ["do.py", "docs/", "README.md"]
    assert complete_path("read", project) == ["README.md"]
    assert complete_path("docs/", project) == ["docs/b.md"]
    assert complete_path(".h", project) == [".hidden"]
    assert complete_path("gone/", project) == complete_path("\0/", project) == []
