import plistlib
import shlex
import subprocess

from duebook.clients.login_item import MARK, launch_agent, startup_script


def test_the_login_item_serves_this_book_and_is_removed_whole(laptop):
    laptop.run("add", "Ship it")
    laptop.run("serve", "--at-login", "--port", 0)
    said = laptop.run("serve", "--at-login", "--port", 0)
    units = laptop.home / ".config" / "systemd" / "user"
    enabled = units / "default.target.wants" / "duebook.service"
    assert str(enabled.resolve()) in said
    assert enabled.stat().st_mode & 0o077 == 0
    lines = [line.partition("=") for line in enabled.read_text().splitlines()]
    (command,) = [shlex.split(value) for key, _, value in lines if key == "ExecStart"]
    variables = [shlex.split(value)[0] for key, _, value in lines if key == "Environment"]
    env = dict(each.split("=", 1) for each in variables)
    with subprocess.Popen(command[1:], env=env, stdout=subprocess.PIPE, text=True) as server:
        laptop.callback(server.kill)
        assert "Serving at" in server.stdout.readline()
        assert "Stopped" in laptop.run("serve", "--at-login", "--remove", "--stop")
    assert [path for path in units.rglob("*") if not path.is_dir()] == []
    assert "did not start" in laptop.run("serve", "--at-login", "--remove")


def test_a_hand_written_item_is_neither_replaced_nor_removed(laptop):
    unit = laptop.home / ".config" / "systemd" / "user" / "duebook.service"
    unit.parent.mkdir(parents=True)
    unit.write_text(own := "[Service]\nExecStart=%h/.local/bin/duebook serve --no-link\n")
    for options in ([], ["--remove"]):
        assert "duebook did not write it" in laptop.run("serve", "--at-login", *options, status=1)
    assert unit.read_text() == own


def test_a_host_that_no_server_could_listen_on_is_refused_before_the_login(laptop):
    for host in ("a b", "http://localhost", "localhost:7799", "300.1.1.1", "[::1]"):
        assert "--host takes" in laptop.run("serve", "--at-login", "--host", host, status=1)
    assert not (laptop.home / ".config").exists()
    for host in ("0.0.0.0", "::1", "localhost", "4th-floor.example.com"):
        assert "Wrote" in laptop.run("serve", "--at-login", "--host", host)


def test_the_items_of_other_systems_keep_awkward_values():
    env = {"DUEBOOK_HOME": "C:/Ann & O'Lee/100%"}
    agent = plistlib.loads(launch_agent(["--port=1"], env).encode())
    assert (agent["ProgramArguments"][-1], agent["EnvironmentVariables"]) == ("--port=1", env)
    assert all(MARK in item([], env) for item in (launch_agent, startup_script))
    assert 'set "DUEBOOK_HOME=C:/Ann & O\'Lee/100%%"\r\n' in startup_script([], env)
