import json
import os
import re

import pytest
from mcp import MCPError

from tests.support import conversations as made
from tests.support.conversations import PLAN, TASKS
from tests.support.databases import on_sqlite


@on_sqlite
def test_a_draft_creates_nothing_until_yes_and_is_then_one_revision(machine):
    drafted = machine.json("plan", "-", "--dry-run", stdin=PLAN)
    assert [(task["text"], task["group"], task["quote"]) for task in drafted] == [
        ("Write the menu", "", "1. Write the menu"),
        ("Order the chairs", "", "2. Order the chairs"),
    ]
    assert "Add --yes" in machine.run("plan", "-", stdin=PLAN, status=1)
    assert "--create-list" in machine.run("plan", "-", "-y", "--list", "Café", stdin=PLAN, status=1)
    many = "".join(f"- [ ] Fix bug {number}\n" for number in range(201))
    assert "at most 200" in machine.run("plan", "-", "--yes", stdin=many, status=1)
    assert machine.json("list") == []
    filed = machine.json("plan", "-", "--yes", "--list", "Café", "--create-list", stdin=PLAN)
    assert filed["ids"] == ["t1", "t2"]
    assert [(task["text"], task["list"]) for task in machine.json("list")] == [
        (t, "Café") for t in TASKS
    ]
    machine.run("undo")
    assert machine.json("list") == []


def test_the_review_edits_removes_reorders_and_picks_a_list(laptop):
    (notes := laptop.home / "notes.md").write_text(f"{PLAN}\n3. Hire a cook\n4. Print the signs")
    assert "Nothing was created." in laptop.run("plan", notes, stdin="r 1\nq\n")
    laptop.run("plan", notes, stdin="r 1\n", status=1)
    answers = "c\nr 9\n?\nr 2\nm 3 1\ne 2 Write the carte\ns 1 Outside\nt 3\nl\nOpening\ny\nc\n"
    shown = laptop.run("plan", notes, "--list", "Nowhere", stdin=answers)
    assert "No list by that name" in shown and "from 1 to 4" in shown
    assert 'Created 2 tasks in "Opening" (list created): t1-t2.' in shown
    assert [(task["text"], task["group"] or "", task["list"]) for task in laptop.json("list")] == [
        ("Print the signs", "Outside", "Opening"),
        ("Write the carte", "", "Opening"),
    ]


def test_a_conversation_that_decided_nothing(laptop):
    shown = laptop.run("plan", "-", "--yes", stdin="User: Hello\nAssistant: Hello!")
    assert "Nothing to do was found in this conversation." in shown
    assert laptop.json("plan", "-", "--dry-run", stdin="Hello") == []
    assert "is empty" in laptop.run("plan", "-", stdin="")
    assert "could not be read" in laptop.run("plan", "absent.txt", status=1)


def test_with_no_file_it_takes_the_latest_conversation_of_this_project(laptop):
    shop, other = laptop.repository("my-shop"), laptop.repository("my/shop")
    (inside := shop / "web").mkdir()
    assert "conversation was found" in laptop.run("plan", cwd=shop, status=1)
    claude = f".claude/projects/{re.sub(r'[^a-zA-Z0-9]', '-', str(shop))}"
    codex = ".codex/sessions/2027/01/02/rollout"
    oldest_first = {
        ".gemini/projects.json": json.dumps({"projects": {str(shop): "shop"}}).encode(),
        f"{claude}/moved.jsonl": made.claude_code("Moved here"),
        f"{claude}/a.jsonl": made.claude_code("With Claude", shop),
        ".gemini/tmp/shop/chats/session-1.jsonl": made.gemini("With Gemini"),
        f"{codex}-1.jsonl": made.codex("With Codex", inside),
        f"{codex}-2.jsonl": made.codex("A subagent", shop, source={"subagent": "review"}),
        f"{codex}-3.jsonl": made.codex("Elsewhere", other),
        f"{claude}/b.jsonl": made.claude_code("Same dashes", other),
        f"{claude}/empty.jsonl": b"",
    }
    for second, (name, data) in enumerate(oldest_first.items(), 10**9):
        (path := laptop.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        os.utime(path, (second, second))
    titles = [each["title"] for each in laptop.json("plan", "--recent", cwd=inside)]
    assert titles == ["With Codex", "With Gemini", "With Claude", "Moved here"]
    assert 'From "With Codex" (Codex), drafted by rules' in laptop.run("plan", "--yes", cwd=shop)
    assert [task["text"] for task in laptop.json("list", cwd=shop)] == TASKS
    chosen = laptop.run("plan", "--project", "my-shop", "--conversation", "2", "--dry-run")
    assert "With Gemini" in chosen
    assert "No project" in laptop.run("plan", "--project", "shoe", "-y", cwd=shop, status=1)


def test_the_prompt_asks_an_agent_to_file_what_was_decided(laptop):
    agent = laptop.agent("--names", "mnemosyne")
    [prompt] = agent.portal.call(agent.client.list_prompts).prompts
    [message] = agent.portal.call(agent.client.get_prompt, prompt.name, {"list": "Café"}).messages
    named = set(re.findall(r"\w*(?:backlog|mnemosyne)_\w+", message.content.text))
    assert len(named) == 2 and named <= {tool.name for tool in agent.tools()}
    assert 'The list is "Café"' in message.content.text
    with pytest.raises(MCPError, match="No prompt"):
        agent.portal.call(agent.client.get_prompt, "other")
