import re

import pytest

from tests.support.databases import on_sqlite
from tests.support.server import Server

TODO = {"id": "1", "content": "Lint", "priority": "high", "status": "pending"}


@on_sqlite
@pytest.mark.usefixtures("cold_start")  # a fork has the SDK's models built already
@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_it_has_the_tools_of_stdio_and_names_the_client(machine, mode):
    agent = Server(machine).agent(query="?project=shop", mode=mode)
    assert agent.tools() == machine.agent(mode=mode).tools()
    assert 'Project: "shop"' in agent.call("backlog_add", tasks=["Cut the CSS tokens"])
    assert "Nothing was written." in agent.refused("backlog_add", tasks=["x"], list="Nowhere")
    (revision,) = machine.json("log")
    assert (revision["author"], revision["project"]) == ("Claude Code", "shop")


def test_an_http_session_keeps_its_own_checklist_across_a_restart(machine):
    server = Server(machine)
    one, other = server.agent(mode="legacy"), server.agent(mode="legacy")
    assert "Your session is" not in one.call("todo_write", todos=[TODO])
    server.stop()
    server.start()
    assert "Lint" in one.call("todo_read")
    assert "Lint" not in other.call("todo_read")


def test_a_stateless_call_gets_a_handle_and_never_another_checklist(laptop):
    agent = Server(laptop).agent()
    handle = re.search(r'session is "(.+?)"', agent.call("todo_write", todos=[TODO]))[1]
    assert "Lint" not in agent.call("todo_read")
    assert "Lint" in agent.call("todo_read", session=handle)
    agent.raw("todo_write", {"todos": [{**TODO, "content": "Test"}]}, meta={"threadId": "a"})
    assert "Test" in agent.raw("todo_read", {}, meta={"threadId": "a"}).content[0].text


def test_the_servers_own_folder_is_no_callers_project(laptop):
    folder = laptop.repository("shop")
    agent = Server(laptop, cwd=folder).agent()
    assert "no project" in agent.call("backlog_add", tasks=["One"])
    for relative in (".", "../shop", "file:."):
        assert "No project or git" in agent.refused("backlog_list", project=relative)
    assert 'Project: "shop"' in agent.call("backlog_add", tasks=["Two"], project=str(folder))


def test_a_project_named_over_http_is_the_repositorys_of_that_name(machine):
    Server(machine).agent(query="?project=shop").call("backlog_add", tasks=["One"])
    machine.run("add", "Two", cwd=machine.repository("shop", "git@example.test:acme/shop.git"))
    (project,) = machine.json("projects")
    assert (project["origin"], project["open"]) == ("example.test/acme/shop", 2)


def test_a_standing_project_that_is_no_folder_is_refused_unless_unexpanded(laptop):
    missing = {"DUEBOOK_PROJECT": str(laptop.folder / "gone")}
    assert "No project or git" in laptop.run("add", "One", env=missing, status=1)
    unexpanded = {"DUEBOOK_PROJECT": "${workspaceFolder}"}
    laptop.run("add", "Two", env=unexpanded, cwd=laptop.repository("shop"))
    assert [project["name"] for project in laptop.json("projects")] == ["shop"]
