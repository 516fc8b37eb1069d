"""Whom another book takes an author or an assignee for."""

from itertools import product

import pytest

from duebook.book.transfer.names import Naming
from duebook.identity import identity_of
from duebook.settings import Settings

AUTHORS = ["owner", "Codex", "Zed on fix", "Zed #3f2a", "Codex in shop-2", "Codex (ann)", "ann"]
PEOPLE = ["Ada", "Bob", "owner", "Me", "Claude", "Codex", "A (b) c", "李雷", "x" * 200, "\n"]


def test_the_owner_and_their_agents_go_by_name_and_without_a_folder():
    assert list(map(Naming("Ada", ["Zed"]).sent_author, AUTHORS)) == [
        *("Ada", "Codex (Ada)", "Zed on fix (Ada)", "Zed #3f2a (Ada)", "Codex (Ada)"),
        *("Codex (ann)", "ann"),
    ]


@pytest.mark.parametrize("name", PEOPLE, ids=range(len(PEOPLE)))
def test_a_round_trip_changes_nothing_and_nobody_passes_for_another(name):
    here = Naming(name, ["Zed"])
    for author, other in product([*AUTHORS, name.strip() or "x"], PEOPLE):
        there, sent = Naming(other, ["Zed"]), here.sent_author(author)
        arrived = there.received_author(sent)
        assert there.sent_author(arrived) == sent
        assert here.received_author(sent, author) == author
        if author == "owner":
            assert (arrived == "owner") == (other == name)
            assignee = there.received_assignee(here.sent_assignee("me"))
            assert (assignee == "me") == (other == name)
            assert assignee.lower() not in ("claude", "codex")


def test_a_branch_cannot_speak_as_the_owner():
    ada = Naming("Ada")
    for word in ("owner", "Claude Code"):
        assert ada.received_author(f" {word}\n") == f"{word} (elsewhere)"
        assert ada.sent_author(ada.received_author(word)) == word
    assert ada.received_assignee("me") == "me (elsewhere)"
    assert ada.sent_assignee("me (elsewhere)") == "me"


def test_the_name_is_the_setting_then_gits_then_the_login(laptop, monkeypatch):
    folder = laptop.repository("shop")
    for name, value in {**laptop.env, "LOGNAME": "ada", "GIT_CONFIG_NOSYSTEM": "1"}.items():
        monkeypatch.setenv(name, value)
    for name in ("DUEBOOK_NAME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    assert identity_of(Settings(), folder).name == "ada"
    assert identity_of(Settings(), folder, machine="mini", may_name_machine=True).name == "ada@mini"
    laptop.git(folder, "config", "user.name", "Ada L")
    assert identity_of(Settings(), folder).name == "Ada L"
    monkeypatch.setenv("DUEBOOK_NAME", "A. L.")
    assert identity_of(Settings(), folder).name == "A. L."
