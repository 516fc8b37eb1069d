import re
import shlex

import pytest

from duebook import Refusal
from duebook.book.auth.tokens import AddToken, ListTokens
from duebook.book.tasks.changes.project_changes import ListProjects, MergeProjects, RenameProject
from duebook.common.repository import find_repository, folder_of, host_name, plain_origin


def texts(book, **options):
    return [task.text for task in book.tasks(**options)]


def project_names(book):
    return [project.name for project in book.call(ListProjects).projects]


def test_a_named_project_beats_the_default_and_is_not_remembered(machine):
    api, docs = machine.repository("api"), machine.repository("docs")
    agent = machine.agent(cwd=api)
    assert 'Project: "docs"' in agent.call("backlog_add", tasks=["by folder"], project=str(docs))
    assert 'Project: "docs"' in agent.call("backlog_add", tasks=["by name"], project="Docs")
    assert 'Project: "api"' in agent.call("backlog_add", tasks=["here"])
    assert texts(machine.open(cwd=docs)) == ["by folder", "by name"]
    assert texts(machine.open(cwd=api)) == ["here"]
    assert 'exist: "docs", "api"' in agent.refused("backlog_add", tasks=["x"], project="dcos")
    assert 'belongs to the project "docs"' in agent.refused("backlog_list", ids=["t1"])


def test_worktrees_subfolders_and_clones_share_one_backlog(laptop):
    main = laptop.repository("shop")
    laptop.git(main, "commit", "--allow-empty", "-m", "start")
    one, two, clone = (laptop.folder / name for name in ("one", "two", "clone"))
    laptop.git(main, "worktree", "add", one)
    laptop.git(main, "worktree", "add", two)
    laptop.git(main, "clone", main, clone)
    (main / "src").mkdir()
    files = [sorted(folder.rglob("*")) for folder in (main, one, two, clone)]
    assert 'Project: "shop"' in laptop.agent(cwd=one).call("backlog_add", tasks=["shared"])
    for folder in (main, main / "src", two, clone):
        assert texts(laptop.open(cwd=folder)) == ["shared"]
    assert [sorted(folder.rglob("*")) for folder in (main, one, two, clone)] == files


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_clients_root_counts_when_the_server_starts_elsewhere(laptop, mode):
    shop, elsewhere = laptop.repository("my shop"), laptop.folder / "elsewhere"
    elsewhere.mkdir()
    laptop.agent(cwd=elsewhere, roots=[shop.as_uri()], mode=mode).call("backlog_add", tasks=["a"])
    assert [(t["text"], t["project"]) for t in laptop.json("list", cwd=shop)] == [("a", "my shop")]
    reply = laptop.agent(cwd=elsewhere, mode=mode).call("backlog_add", tasks=["b"])
    assert reply.endswith("They are in the person's own lists (no project).")
    assert list(elsewhere.iterdir()) == []


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_tasks_follow_a_client_that_moves_to_another_folder(laptop, mode):
    shop, blog = laptop.repository("shop"), laptop.repository("blog")
    roots = [shop.as_uri()]
    agent = laptop.agent(cwd=shop, roots=roots, mode=mode)
    for folder, text in ((shop, "a"), (blog, "b"), (laptop.home, "c"), (laptop.folder, "d")):
        roots[0] = folder.as_uri()
        agent.call("backlog_add", tasks=[text])
    filed = {task["text"]: task["project"] for task in laptop.json("list")}
    # The last root is no repository, but holds the one in which the server was started.
    assert filed == {"a": "shop", "b": "blog", "c": None, "d": "shop"}


@pytest.mark.parametrize(
    "address",
    ["git@github-work:acme/site", "ssh://git@ssh.github.com:443/acme/site.git", "git@w2:acme/site"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_an_ssh_alias_is_the_same_project_as_its_host(laptop, address, order):
    (laptop.home / ".ssh" / "more").mkdir(parents=True)
    (laptop.home / ".ssh" / "more" / "a").write_text("host=w? !w1\n  hostname = ssh.github.com\n")
    (laptop.home / ".ssh" / "config").write_text(
        "Include more/*\nHost other\n HostName a.example\nHost github-work\n HostName github.com\n"
    )
    addresses = ["git@github.com:acme/site", address][::order]
    one, two = (laptop.repository(name, at) for name, at in zip("ab", addresses, strict=True))
    laptop.run("add", "first", cwd=one)
    laptop.run("add", "second", cwd=two)
    assert [task["text"] for task in laptop.json("list", cwd=one)] == ["first", "second"]


def test_the_same_path_at_an_unknown_host_gives_a_command_that_joins_the_two(laptop):
    laptop.run("add", "first", cwd=laptop.repository("a", "git@github.com:acme/site"))
    other = laptop.repository("b", "git@nas:acme/site")
    assert "projects merge" in laptop.agent(cwd=other).call("backlog_list")
    assert "projects merge" in laptop.run("prime", cwd=other)
    command = re.search("`duebook (.*)`", laptop.run("list", cwd=other))[1]
    assert "another host" not in laptop.run(*shlex.split(command), cwd=other)
    assert [task["text"] for task in laptop.json("list", cwd=other)] == ["first"]


@pytest.mark.parametrize(
    ("origin", "change"),
    [
        ("git@github.com:acme/shop", "set-url origin git@github.com:acme/store"),
        ("git@github.com:acme/shop", "remove origin"),
        (None, "add origin ../store.git"),
    ],
)
def test_a_repository_whose_address_changed_is_told_how_to_get_its_backlog_back(
    laptop, origin, change
):
    shop = laptop.repository("shop", origin)
    laptop.run("add", "first", cwd=shop)
    laptop.git(shop, "init", "--bare", "../store.git")
    laptop.git(shop, "remote", *change.split())
    said = laptop.run("list", cwd=shop)
    assert 'The project "shop" was in this folder' in said
    command = re.search("`duebook (.*)`", said)[1]
    assert "in this folder" not in laptop.run(*shlex.split(command), cwd=shop)
    assert [task["text"] for task in laptop.json("list", cwd=shop)] == ["first"]


def test_a_windows_host_has_one_name_whatever_the_client_passes_on(monkeypatch):
    monkeypatch.delenv("COMPUTERNAME", raising=False)
    monkeypatch.setattr("socket.gethostname", lambda: "a-laptop-with-a-long-name")
    monkeypatch.setattr("sys.platform", "win32")
    assert host_name() == "A-LAPTOP-WITH-A"


def test_windows_roots_have_one_spelling():
    roots = ["file:///d%3A/code/shop", "/d:/code/shop", r"D:\code\shop", "file://D:/code/shop"]
    assert {folder_of(root) for root in roots} == {"D:/code/shop"}
    assert folder_of("file://server/share/a%20b") == "//server/share/a b"


def test_an_origin_has_one_spelling_and_no_credentials():
    assert {
        plain_origin(address)
        for address in (
            "git@example.com:Acme/shop.git",
            "ssh://git@example.com:22/acme/shop",
            "https://user:p@ss@example.com/acme/shop.git/",
        )
    } == {"example.com/acme/shop"}


def test_a_project_keeps_its_tasks_when_it_gains_an_origin_but_not_another(machine):
    shop = machine.repository("shop")
    machine.open(cwd=shop).add("early")
    machine.git(shop, "remote", "add", "origin", "git@example.com:acme/shop.git")
    machine.open(cwd=shop).add("late")
    clone = machine.repository("copy", "https://example.com/acme/shop")
    assert texts(machine.open(cwd=clone)) == ["early", "late"]
    machine.git(shop, "remote", "set-url", "origin", "git@example.com:rival/shop.git")
    rival = machine.open(cwd=shop)
    assert texts(rival) == []
    assert rival.add("theirs").project == "rival/shop"


def test_only_a_write_creates_a_project(machine):
    book = machine.open(cwd=machine.repository("shop"))
    assert book.tasks(list="In progress") == book.log() == []
    assert book.next(claim=True) is None
    assert not book.update([{"op": "complete", "task": "t1"}]).applied
    assert project_names(book) == []


def test_a_repository_at_the_home_folder_is_no_project(laptop, monkeypatch):
    laptop.git(laptop.home, "init")
    assert find_repository(str(laptop.home))
    monkeypatch.setenv("HOME", str(laptop.home))
    monkeypatch.setenv("USERPROFILE", str(laptop.home))
    assert find_repository(str(laptop.home)) is None


def test_a_caller_in_no_project_reaches_every_list(machine, book):
    shop, blog = (machine.open(cwd=machine.repository(name)) for name in ("shop", "blog"))
    for each in (shop, blog):
        each.add("sprint", list="Sprint", create_list=True)
    shop.add("ideas", list="Ideas", create_list=True)
    shop.add("mine", list="me/In progress")
    assert book.add("x", list="ideas").list_project == "shop"
    assert book.add("x", list="shop/En cours").list_name == "shop/In progress"
    with pytest.raises(Refusal, match='Several lists have that name: "shop/Sprint", "blog/Sprint"'):
        book.add("x", list="Sprint")
    assert len(book.tasks()) == 6
    assert texts(blog) == ["sprint", "mine"]


def test_projects_are_renamed_and_merged_and_that_can_be_undone(machine, book):
    old, new = (machine.open(cwd=machine.repository(name)) for name in ("old", "new"))
    old.add("a")
    old.add("b", list="Sprint", create_list=True)
    new.add("c")
    with pytest.raises(Refusal, match="not free"):
        book.call(RenameProject, name="old", new_name="NEW")
    book.call(RenameProject, name="new", new_name="shop")
    book.call(MergeProjects, name="old", into="shop")
    assert project_names(book) == ["shop"]
    assert sorted(texts(old)) == sorted(texts(new)) == ["a", "b", "c"]
    assert len(new.log()) == 5
    book.undo()
    assert (texts(old), texts(new)) == (["a", "b"], ["c"])


def test_a_running_server_notices_a_new_repository_and_a_new_branch(laptop):
    folder = laptop.folder / "shop"
    folder.mkdir()
    agent = laptop.agent(cwd=folder)
    assert "No project" in agent.call("backlog_list")
    laptop.git(folder, "init")
    assert 'Project: "shop"' in agent.call("backlog_add", tasks=["a"])
    laptop.git(folder, "switch", "--create", "checkout-page")
    assert "Git branch: checkout-page" in agent.call("backlog_next", claim=True)


def test_a_write_outside_the_history_is_kept_in_a_repository_with_no_project(machine, book):
    shop = machine.open(cwd=machine.repository("shop"))
    shop.call(AddToken, name="all")
    assert book.call(ListProjects).projects == []
    shop.call(AddToken, name="one", only="shop")
    tokens = book.call(ListTokens).tokens
    assert [(token.name, token.project) for token in tokens] == [("all", None), ("one", "shop")]
    assert shop.add("a").list_key == "list:4"


def test_a_listing_of_the_whole_book_names_each_lists_project(machine):
    shop = machine.repository("shop")
    machine.run("add", "a", "--list", "Sprint", "--create-list", cwd=shop)
    assert "\nSprint  1 open" in machine.run("list", cwd=shop)
    for command in ("list", "lists"):
        assert "shop/Sprint  1 open" in machine.run(command, "--all-projects", cwd=shop)
    assert 'List "shop/Sprint" (1 open)' in machine.agent().call("backlog_list")
