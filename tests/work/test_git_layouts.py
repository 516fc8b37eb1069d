"""The files of a repository as a newer git may lay them out."""

import os
import shutil

import pytest

from duebook.common.errors import Refusal
from duebook.git.clone import HEADS, Clone
from duebook.git.worktrees import Worktree
from tests.support.checkout import Checkout


@pytest.fixture
def clone(laptop, tmp_path):
    shop = Checkout(laptop, laptop.repository("shop"))
    shop.commit("First")
    return Clone(str(shop.folder / ".git"), tmp_path / "trees", {})


def test_references_that_are_kept_in_tables_have_no_lock_to_clear(clone):
    heads = clone.common_dir / HEADS
    shutil.rmtree(heads)
    heads.write_text("in tables")
    clone.clear_locks(f"{HEADS}duebook/plan/Plan")
    assert heads.read_text() == "in tables"


def test_a_moved_worktree_with_a_relative_link_is_not_forgotten(clone, tmp_path):
    tree, git_dir = Worktree(clone, "task"), clone.common_dir / "worktrees" / "task"
    tree.open(clone.head)
    moved = tree.folder.rename(tmp_path / "moved")
    (git_dir / "gitdir").write_text(os.path.relpath(moved / ".git", git_dir))
    with pytest.raises(Refusal, match=f"Its worktree is in {moved}"):
        tree.open(clone.head)
