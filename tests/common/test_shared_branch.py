"""Noticing a shared backlog from a clone's files."""

import random
import shutil
from pathlib import Path

import pytest

from duebook.common.head import has_reference
from duebook.common.repository import find_repository
from duebook.common.shared_branch import remote_with_backlog
from tests.support.checkout import Checkout

TABLES = Path(__file__).with_name("reftables")
"""Written by git 2.56 in blocks of 256 bytes. The second table deletes the branch of `gone`."""


def test_the_branch_is_seen_loose_packed_from_a_worktree_and_on_another_remote(laptop):
    shop = Checkout(laptop, laptop.repository("shop", origin="git@example.com:a/shop.git"))
    shop.commit("First")
    shop.git("remote", "add", "upstream", "git@example.com:b/shop.git")
    tree = shop.worktree("fix")

    def found():
        return {remote_with_backlog(find_repository(str(each.folder))) for each in (shop, tree)}

    shop.git("update-ref", "refs/remotes/origin/duebook/sync-old", "HEAD")
    assert found() == {None}
    shop.git("update-ref", "refs/remotes/upstream/duebook/sync", "HEAD")
    assert found() == {"upstream"}
    shop.git("update-ref", "refs/remotes/origin/duebook/sync", "HEAD")
    shop.git("pack-refs", "--all")
    assert found() == {"origin"}


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_references_are_found_in_binary_tables_and_damage_raises_nothing(tmp_path, hash_name):
    folder = shutil.copytree(TABLES / hash_name, tmp_path / "reftable")
    there = ["HEAD", "refs/remotes/origin/duebook/sync", "refs/tags/v1"]
    there += [f"refs/{kind}{n}" for n in range(1, 21) for kind in ("tags/t", "remotes/origin/d")]
    absent = ["A", "refs/remotes/gone/duebook/sync", "refs/remotes/origin/duebook", "refs/tags/z"]
    assert [name for name in there + absent if has_reference(str(tmp_path), name)] == there

    table, chance = min(folder.glob("*.ref")), random.Random(1)
    whole = table.read_bytes()
    for _ in range(300):
        damaged = bytearray(whole[: chance.randrange(1, len(whole))])
        for _ in range(20):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        table.write_bytes(damaged)
        assert not has_reference(str(tmp_path), "refs/remotes/other/duebook/sync")
