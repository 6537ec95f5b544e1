import hashlib
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from roundtable_tui.config.algorithms import sharing
from roundtable_tui.config.algorithms.load import installed_files, load_algorithm
from roundtable_tui.errors import InputError, RoundtableError


def algorithm_yaml(name, rest="weight_panel: {legal: 2}"):
    return f"consensus_algorithm:\n  name: {name}\n  {rest}\n"


def run_git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit_all(folder):
    run_git(folder, "init", "-q")
    run_git(folder, "add", ".")
    run_git(folder, "commit", "-qm", "Rules")
    return run_git(folder, "rev-parse", "HEAD")


def install(source, catalogues=(), *, force=False):
    """Install from a source, and return the names of the algorithms."""
    return [
        algorithm.name
        for algorithm, _ in sharing.install_algorithms(str(source), catalogues, force)
    ]


@pytest.fixture
def catalogue(project):
    """A folder with two algorithms, one extending the other, and an unrelated broken file."""
    folder = project / "catalogue"
    (folder / "more").mkdir(parents=True)
    (folder / "gate.yaml").write_text(algorithm_yaml("gate", "description: Lawyers sign off"))
    (folder / "more" / "strict.yml").write_text(algorithm_yaml("strict", "extends: gate"))
    (folder / "ci.yaml").write_text("steps: [not, ours")
    return folder


@pytest.fixture
def site_url(project):
    """Serve the working folder on loopback, and yield its address."""
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


def test_a_file_is_installed_with_its_source_and_hash(catalogue):
    assert install(catalogue / "gate.yaml") == ["gate"]
    origin = sharing.read_origin("gate")
    assert origin.source == str(catalogue / "gate.yaml")
    assert origin.sha256 == hashlib.sha256((catalogue / "gate.yaml").read_bytes()).hexdigest()
    assert not sharing.is_edited("gate")
    installed_files()["gate"].write_text(algorithm_yaml("gate"))
    assert sharing.is_edited("gate")


def test_a_different_algorithm_of_the_same_name_needs_force(catalogue):
    assert install(catalogue / "gate.yaml") == install(catalogue / "gate.yaml")
    (catalogue / "gate.yaml").write_text(algorithm_yaml("Gate"))
    with pytest.raises(InputError, match="--force"):
        install(catalogue / "gate.yaml")
    install(catalogue / "gate.yaml", force=True)
    assert (list(installed_files()), load_algorithm("gate").weights) == (["gate"], {"legal": 2})


def test_a_url_is_installed_and_its_secrets_are_not_recorded(catalogue, site_url):
    install(site_url.replace("//", "//me:secret@") + "/catalogue/gate.yaml?token=secret")
    assert sharing.read_origin("gate").source == f"{site_url}/catalogue/gate.yaml"


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "answered 404"), ("<!DOCTYPE html>", "web page"), ("#" * 1_100_000, "1 MB")],
    ids=["missing", "page", "large"],
)
def test_a_url_that_is_not_an_algorithm_is_refused(project, site_url, content, message):
    if content:
        (project / "x.yaml").write_text(content)
    with pytest.raises(RoundtableError, match=message):
        install(f"{site_url}/x.yaml")


@pytest.mark.parametrize(
    "form", ["file://{catalogue}", "{project}/bare.git", "{site_url}/bare.git"]
)
def test_a_repository_is_installed_with_its_commit(project, catalogue, site_url, form):
    head = commit_all(catalogue)
    run_git(project, "clone", "-q", "--bare", catalogue, "bare.git")
    run_git(project / "bare.git", "update-server-info")
    assert install(form.format(catalogue=catalogue, project=project, site_url=site_url)) == [
        "gate",
        "strict",
    ]
    assert sharing.read_origin("strict").commit == head


def test_an_algorithm_picked_by_name_is_installed_with_its_parent(catalogue):
    (catalogue / "other.yaml").write_text(algorithm_yaml("other"))
    assert install(f"{catalogue}#other") == ["other"]
    assert install("strict", [str(catalogue)]) == ["gate", "strict"]
    with pytest.raises(InputError, match="Did you mean 'strict'"):
        install("strcit", [str(catalogue)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (algorithm_yaml("../x"), "cannot be a name"),
        (algorithm_yaml("'a:b'"), "cannot name"),
        (algorithm_yaml("Security-First-Veto"), "built-in"),
        (algorithm_yaml("gate"), "two algorithms"),
        (algorithm_yaml("x", "extends: ../../private.yaml"), "cannot extend the file"),
        (algorithm_yaml("x", "extends: x"), "cycle"),
        (algorithm_yaml("x", "command: [sh]"), "unknown key 'command'"),
        (algorithm_yaml("x", "\tname: y"), "tab"),
    ],
)
def test_one_bad_file_installs_nothing(catalogue, home, content, message):
    (catalogue / "z.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        install(catalogue)
    assert list(home.rglob("*")) == []


def test_a_link_out_of_a_repository_is_not_followed(project, catalogue):
    (project / "private.yaml").write_text(algorithm_yaml("private"))
    (catalogue / "link.yaml").symlink_to(project / "private.yaml")
    commit_all(catalogue)
    for source in (catalogue, catalogue.as_uri()):
        with pytest.raises(InputError, match="leads out"):
            install(source)


@pytest.mark.parametrize(
    "source", ["--upload-pack=touch ran", "ext::sh -c touch% ran", "ssh://-oProxyCommand=x/y.git"]
)
def test_an_option_or_another_transport_never_reaches_git(source):
    with pytest.raises(InputError, match="not a file, a folder, or an address"):
        install(source)


def test_search_covers_every_catalogue_that_can_be_read(project, catalogue):
    commit_all(catalogue)
    found, problems = sharing.search_algorithms(
        ["LAWYERS"], [str(project / "gone"), catalogue.as_uri()]
    )
    assert [(listing.algorithm.name, listing.where) for listing in found] == [
        ("gate", catalogue.as_uri())
    ]
    assert len(problems) == 1
    found, _ = sharing.search_algorithms(["security", "veto"], [])
    assert found[0].algorithm.name == "security_first_veto"


def test_a_built_in_or_extended_algorithm_cannot_be_removed(catalogue, home):
    install(catalogue)
    for name, message in [("gate", "extends"), ("consensus_first", "built in"), ("../x", "not")]:
        with pytest.raises(InputError, match=message):
            sharing.remove_algorithm(name)
    sharing.remove_algorithm("strict")
    sharing.remove_algorithm("gate")
    assert list((home / "algorithms").iterdir()) == []
