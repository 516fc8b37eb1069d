"""`connect` and `serve --at-login`, run from a cache as `uvx` does."""

import json
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

from mcp import StdioServerParameters


def cached_python(cache, name):
    """An environment that borrows this one's packages, in a folder that is marked as uv's is."""
    venv.create(cache / name, symlinks=True)
    (cache / "CACHEDIR.TAG").touch()
    packages = Path(sysconfig.get_path("purelib", vars={"base": cache / name}))
    borrowed = sysconfig.get_path("purelib")
    (packages / "borrowed.pth").write_text(f"import site; site.addsitedir({borrowed!r})")
    (cache / name / name).touch()
    return cache / name / "bin" / "python"


def test_an_entry_and_a_login_item_outlive_the_cache_and_follow_an_upgrade(laptop):
    cache, copy = laptop.folder / "cache", laptop.home / "duebook" / "program"
    env = laptop.env | {"DUEBOOK_NAME": "Ann"}

    def run(python, *arguments):
        command = [python, "-m", "duebook", *arguments]
        return subprocess.check_output(command, env=env, cwd=laptop.home, text=True)

    old, new = cached_python(cache, "old"), cached_python(cache, "new")
    run(old, "connect", "claude-code", "--dry-run")
    assert not copy.exists()
    assert f"copied to {copy}" in run(old, "connect", "claude-code")
    already = "Claude Code is connected already.\n"
    assert run(old, "connect", "claude-code") == already
    run(new, "serve", "--at-login")
    assert ((copy / "old").exists(), (copy / "new").exists()) == (False, True)
    shutil.rmtree(cache)
    (copy / "bin" / "duebook").write_text(f"#!{new}")
    assert run(copy / "bin" / "python", "connect", "claude-code") == already

    for name in (".claude/settings.json", ".config/systemd/user/duebook.service"):
        text = (laptop.home / name).read_text()
        assert (str(copy) in text, str(cache) in text) == (True, False)
    entry = json.loads((laptop.home / ".claude.json").read_text())["mcpServers"]["duebook"]
    assert entry["env"]["DUEBOOK_NAME"] == "Ann"
    agent = laptop.connect(StdioServerParameters(**entry | {"env": laptop.env}))
    assert "t1" in agent.call("backlog_add", tasks=[{"text": "Still here"}])
    laptop.run("connect", "claude-code", "--remove")
    assert "duebook" not in (laptop.home / ".claude/settings.json").read_text()
