import hashlib
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from roundtable_tui.config.algorithms import sharing
from roundtable_tui.config.algorithms.load import installed_files, load_algorithm
from roundtable_tui.errors import InputError, RoundtableError


def text(name, rest="weight_panel: {legal: 2}"):
    return f"consensus_algorithm:\n  name: {name}\n  {rest}\n"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Rules")
    return git(folder, "rev-parse", "HEAD")


def install(source, catalogues=(), force=False):
    return [
        algorithm.name
        for algorithm, _ in sharing.install_algorithms(str(source), catalogues, force)
    ]


@pytest.fixture
def shelf(project):
    folder = project / "shelf"
    (folder / "more").mkdir(parents=True)
    (folder / "gate.yaml").write_text(text("gate", "description: Lawyers sign off"))
    (folder / "more" / "strict.yml").write_text(text("strict", "extends: gate"))
    (folder / "ci.yaml").write_text("steps: [not, ours")
    return folder


@pytest.fixture
def site(project):
    """The address at which the working folder is served."""
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


def test_a_file_is_installed_with_its_source_and_hash(shelf):
    assert install(shelf / "gate.yaml") == ["gate"]
    origin = sharing.read_origin("gate")
    assert origin.source == str(shelf / "gate.yaml")
    assert origin.sha256 == hashlib.sha256((shelf / "gate.yaml").read_bytes()).hexdigest()
    assert not sharing.is_edited("gate")
    installed_files()["gate"].write_text(text("gate"))
    assert sharing.is_edited("gate")


def test_a_different_one_of_the_same_name_needs_force(shelf):
    assert install(shelf / "gate.yaml") == install(shelf / "gate.yaml")
    (shelf / "gate.yaml").write_text(text("Gate"))
    with pytest.raises(InputError, match="--force"):
        install(shelf / "gate.yaml")
    install(shelf / "gate.yaml", force=True)
    assert (list(installed_files()), load_algorithm("gate").weights) == (["gate"], {"legal": 2})


def test_a_url_is_installed_and_its_secrets_are_not_recorded(shelf, site):
    install(site.replace("//", "//me:secret@") + "/shelf/gate.yaml?token=secret")
    assert sharing.read_origin("gate").source == f"{site}/shelf/gate.yaml"


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "answered 404"), ("<!DOCTYPE html>", "web page"), ("#" * 1_100_000, "1 MB")],
    ids=["missing", "page", "large"],
)
def test_a_url_that_is_no_algorithm_is_refused(project, site, content, message):
    if content:
        (project / "x.yaml").write_text(content)
    with pytest.raises(RoundtableError, match=message):
        install(f"{site}/x.yaml")


@pytest.mark.parametrize("form", ["file://{shelf}", "{project}/bare.git", "{site}/bare.git"])
def test_a_repository_is_installed_with_its_commit(project, shelf, site, form):
    head = commit(shelf)
    git(project, "clone", "-q", "--bare", shelf, "bare.git")
    git(project / "bare.git", "update-server-info")
    assert install(form.format(shelf=shelf, project=project, site=site)) == ["gate", "strict"]
    assert sharing.read_origin("strict").commit == head


def test_one_is_picked_by_name_and_brings_its_parent(shelf):
    (shelf / "other.yaml").write_text(text("other"))
    assert install(f"{shelf}#other") == ["other"]
    assert install("strict", [str(shelf)]) == ["gate", "strict"]
    with pytest.raises(InputError, match="Did you mean 'strict'"):
        install("strcit", [str(shelf)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text("../x"), "cannot be a name"),
        (text("'a:b'"), "cannot name"),
        (text("Security-First-Veto"), "built-in"),
        (text("gate"), "two algorithms"),
        (text("x", "extends: ../../private.yaml"), "cannot extend the file"),
        (text("x", "extends: x"), "cycle"),
        (text("x", "command: [sh]"), "unknown key 'command'"),
        (text("x", "\tname: y"), "tab"),
    ],
)
def test_one_bad_file_installs_nothing(shelf, home, content, message):
    (shelf / "z.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        install(shelf)
    assert list(home.rglob("*")) == []


def test_a_link_out_of_a_repository_is_not_followed(project, shelf):
    (project / "private.yaml").write_text(text("private"))
    (shelf / "link.yaml").symlink_to(project / "private.yaml")
    commit(shelf)
    for source in (shelf, shelf.as_uri()):
        with pytest.raises(InputError, match="leads out"):
            install(source)


@pytest.mark.parametrize(
    "source", ["--upload-pack=touch ran", "ext::sh -c touch% ran", "ssh://-oProxyCommand=x/y.git"]
)
def test_an_option_or_another_transport_never_reaches_git(source):
    with pytest.raises(InputError, match="not a file, a folder, or an address"):
        install(source)


def test_search_covers_every_catalogue_that_can_be_read(project, shelf):
    commit(shelf)
    found, problems = sharing.search_algorithms(
        ["LAWYERS"], [str(project / "gone"), shelf.as_uri()]
    )
    assert [(each.algorithm.name, each.where) for each in found] == [("gate", shelf.as_uri())]
    assert len(problems) == 1
    assert (
        sharing.search_algorithms(["security", "veto"], [])[0][0].algorithm.name
        == "security_first_veto"
    )


def test_remove_spares_built_ins_and_parents(shelf, home):
    install(shelf)
    for name, message in [("gate", "extends"), ("consensus_first", "built in"), ("../x", "not")]:
        with pytest.raises(InputError, match=message):
            sharing.remove_algorithm(name)
    sharing.remove_algorithm("strict")
    sharing.remove_algorithm("gate")
    assert list((home / "algorithms").iterdir()) == []
