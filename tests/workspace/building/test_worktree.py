"""Tests of the worktree, run against real git."""

import asyncio

import pytest

from roundtable_tui.errors import RoundtableError
from roundtable_tui.session.build import changed_files
from roundtable_tui.workspace.building.worktree import Worktree
from tests.support.repository import (
    commit_subjects,
    git,
    leave_work_uncommitted,
    make_repository,
    snapshot_user_files,
    worktrees_left,
)


@pytest.fixture
def worktree(project, home):
    return Worktree(make_repository(project), home / "worktrees" / "id", "roundtable/id")


async def open_worktree(worktree):
    """Start the branch at the user's commit, and return its folder and that commit."""
    base, _ = await worktree.read_user_head()
    return await worktree.prepare(base), base


async def test_commits_need_no_identity_and_no_signing_key(worktree, project):
    git(project, "config", "user.useConfigOnly", "true")
    git(project, "config", "commit.gpgsign", "true")
    folder, base = await open_worktree(worktree)
    (folder / "new").write_text("new")
    await worktree.commit("--amend; $(false)", base)
    latest = git(project, "log", "-1", "--format=%an %s", "roundtable/id")
    assert latest == "Roundtable --amend; $(false)"


async def test_no_hook_runs(worktree, project, tmp_path):
    hooks = project / ".git" / "hooks"
    hooks.mkdir()
    for name in ("pre-commit", "post-commit", "post-checkout", "reference-transaction", "watch"):
        (hooks / name).write_text(f"#!/bin/sh\necho > {tmp_path}/{name}\nexit 1\n")
        (hooks / name).chmod(0o755)
    git(project, "config", "core.fsmonitor", str(hooks / "watch"))
    folder, base = await open_worktree(worktree)
    (folder / "new").write_text("new")
    assert await worktree.commit("Add", base) != base
    assert not list(tmp_path.iterdir())


async def test_a_git_hooks_variables_do_not_reach_the_users_index(worktree, project, monkeypatch):
    leave_work_uncommitted(project)
    before = snapshot_user_files(project)
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git" / "index"))
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    assert (await worktree.read_user_head())[1]
    folder, base = await open_worktree(worktree)
    (folder / "new").write_text("new")
    await worktree.commit("Add", base)
    await worktree.remove()
    assert snapshot_user_files(project) == before


async def test_work_on_another_branch_still_lands_on_ours(worktree, project):
    folder, base = await open_worktree(worktree)
    git(folder, "switch", "--create", "elsewhere")
    (folder / "żółw b.txt").write_text("new")
    (folder / "README.md").unlink()
    await worktree.commit("Add", base)
    assert changed_files((await worktree.diff(base)).text) == ["README.md", "żółw b.txt"]
    assert (commit_subjects(project, "id"), git(project, "rev-parse", "elsewhere")) == (
        ["Add"],
        base,
    )


async def test_a_worktree_that_a_crash_left_is_replaced(worktree, project, home):
    folder, base = await open_worktree(worktree)
    (folder / "kept").write_text("kept")
    await worktree.commit("Keep", base)
    (folder / "half").write_text("half")
    restarted = Worktree(project, home / "worktrees" / "id", "roundtable/id")
    await restarted.prepare(base)
    assert ((folder / "kept").exists(), (folder / "half").exists()) == (True, False)
    await restarted.remove()
    assert (worktrees_left(project), commit_subjects(project, "id")) == ([], ["Keep"])


async def test_a_branch_that_the_user_has_checked_out_is_left_alone(worktree, project):
    git(project, "switch", "--create", "roundtable/id")
    leave_work_uncommitted(project)
    before = snapshot_user_files(project)
    with pytest.raises(RoundtableError, match="already"):
        await open_worktree(worktree)
    assert (snapshot_user_files(project), worktrees_left(project)) == (before, [])


async def test_a_commit_from_another_repository_is_a_clear_error(worktree):
    with pytest.raises(RoundtableError, match="lacks the commit 11111111"):
        await worktree.prepare("1" * 40)


async def test_a_check_is_bounded_in_time_and_in_output(worktree):
    await open_worktree(worktree)
    assert (await worktree.check("sleep 600", 0.05)).status is None
    result = await worktree.check("printf '%0200000d' 0; echo end >&2; exit 3", 60)
    assert (result.status, len(result.output), result.output[-4:]) == (3, 100_000, "end\n")


async def test_a_worktree_whose_removal_was_cancelled_is_made_again(worktree, project):
    folder, base = await open_worktree(worktree)
    removal = asyncio.create_task(worktree.remove())
    while folder.exists():
        await asyncio.sleep(0)
    removal.cancel()
    await asyncio.wait([removal])
    assert removal.cancelled() and worktree.needs_removal

    assert (await worktree.prepare(base) / "README.md").exists()
    await worktree.remove()
    assert not worktree.needs_removal and not worktrees_left(project)
