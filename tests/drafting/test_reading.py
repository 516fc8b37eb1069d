import json
import os
import random
import re

import pytest

from duebook.common.errors import Refusal
from duebook.common.text import one_line
from duebook.drafting.draft import draft_tasks
from duebook.drafting.reading import read_bytes, read_path
from tests.support import conversations as made
from tests.support.conversations import ASKED, EVERY_KIND, PLAN, claude_call, claude_row, lines

SAVED = {
    "clean": lambda data: data,
    "Windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "empty rows": lambda data: b"\n" + data.replace(b"}\n", b"}\n\n").rstrip(),
}


def said(data, choice=None):
    return [turn.text for turn in read_bytes(data, choice).turns]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("source", EVERY_KIND)
def test_each_kind_reads_as_the_same_conversation(source, saved):
    read = read_bytes(SAVED[saved](EVERY_KIND[source]))
    assert (read.source, read.damaged_lines) == (source, [])
    assert [(turn.speaker, turn.text) for turn in read.turns] == [
        ("User", ASKED),
        ("Assistant", PLAN),
    ]


# The facts count every record with text. These are what nobody typed or said in the main thread:
# shell and slash commands, notices, a subagent's rows, and events that echo no message.
NOT_SPOKEN = {
    "claude-code/pomodoro.jsonl": (2, 0),
    "claude-code/edge-cases.jsonl": (3, 0),
    "claude-code/many-record-types.jsonl": (3 - 1, 3),  # one more was queued
    "codex/many-record-types.jsonl": (2, 0),
}


def test_the_samples_give_their_facts(samples):
    folder = samples / "transcripts"
    for name, facts in json.loads((folder / "expected.json").read_bytes())["files"].items():
        read = read_path(folder / name)
        speakers = [turn.speaker for turn in read.turns if not turn.is_plan]
        if facts["format"] == "ami":
            assert {each: speakers.count(each) for each in speakers} == facts["speakers"], name
            continue
        assert read.source.lower().startswith(facts["format"].split("-")[0])
        fewer = NOT_SPOKEN.get(name, (0, 0))
        assert speakers.count("User") == facts["user_texts"] - fewer[0], name
        assert speakers.count("Assistant") == facts["assistant_texts"] - fewer[1], name
        asked = [turn.text[:100] for turn in read.turns if turn.speaker == "User"]
        if name != "claude-code/many-record-types.jsonl":  # which opens in a subagent
            assert asked[0] == facts["first_user_text"], name
        assert asked[-1] == facts["last_user_text"] or fewer[0], name
        plan = facts["last_plan"] or []
        boxes = [
            f"- [{'x' if item['status'] == 'completed' else ' '}] {item['title']}" for item in plan
        ]
        assert "".join(turn.text for turn in read.turns if turn.is_plan) == "\n".join(boxes), name
        left = [item["title"] for item in plan if item["status"] != "completed"]
        assert [task.text for task in draft_tasks(read).tasks] == left, name


def test_what_was_rewound_is_left_out():
    assert said(
        lines(
            claude_row("user", "one", uuid="a"),
            claude_row("user", "two", uuid="b", parentUuid="a"),
            claude_call("TodoWrite", todos=[{"content": "Abandoned", "status": "pending"}]),
            claude_row("user", "three", uuid="c", parentUuid="a"),
        )
    ) == ["one", "three"]
    more = {"id": "3", "type": "user", "content": "two"}
    for undo in ({"$rewindTo": "3"}, {"$patch": {"removeIds": ["3"]}}):
        assert said(made.gemini() + lines(more, undo)) == [ASKED, PLAN]
    undo = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    assert said(made.codex() + lines(made.codex_row("user", "two"), undo)) == [ASKED, PLAN]


def test_plan_tools_that_change_one_item_at_a_time():
    created = [claude_call("TaskCreate", subject=name, description="…") for name in "ABC"]
    done = claude_call("TaskUpdate", taskId="1", status="completed")
    deleted = claude_call("TaskUpdate", taskId="3", status="deleted")
    assert said(lines(*created, done, deleted)) == ["- [x] A\n- [ ] B\n- [-] C"]
    tool = "mcp__duebook__todo_write"
    whole = claude_call(tool, todos=[{"id": "a", "content": "A"}, {"id": "b", "content": "B"}])
    merged = claude_call(tool, todos=[{"id": "b", "status": "completed"}], merge=True)
    assert said(lines(whole, merged)) == ["- [ ] A\n- [x] B"]
    assert said(lines(claude_call("ExitPlanMode", plan=PLAN))) == [PLAN]


def test_one_conversation_of_an_export_is_chosen_by_number_or_title():
    export = json.dumps([made.claude("Été"), made.claude("Été 2"), made.claude("Tax")]).encode()
    for choice, title in {"2": "Été 2", "ete": "Été", "ta": "Tax"}.items():
        assert read_bytes(export, choice).title == title
    for choice in (None, "é", "4"):
        with pytest.raises(Refusal, match='1 "Été", 2 "Été 2"') as refused:
            read_bytes(export, choice)
        assert refused.value.details["titles"] == ["Été", "Été 2", "Tax"]
    assert said(json.dumps(made.chatgpt()).encode()) == [ASKED, PLAN]


def test_a_damaged_line_is_named_and_a_half_written_last_one_is_not():
    read = read_bytes(made.codex().replace(b"\n", b"\n{oops\n", 1) + b'{"type": "resp')
    assert draft_tasks(read).warning == "Damaged lines were skipped: 2."
    assert read.turns[-1].text == PLAN


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'[\n{"name": "a",\n"chat_messages": oops}]', "At line 3"),
        (b'{\n"projectHash": "h",\n"messages": [', "At line 3"),
        (b'{"type": "user", "mess', "At line 1"),
        (b'[{"a":' * 100_000, "At line 1"),
        (b'{"name": "left-pad"}', "holds no conversation"),
        (b"```json\n" + made.codex(), "code fence"),
        (b'[{"id": 1}]', "holds no conversation"),
        ("one\nПроверить смету и отправить".encode("cp1251"), "line 2, the text's encoding"),
        (b"%PDF-1.7\n", "It is a PDF"),
        (b"PK\x03\x04\x14\x00\x00\x00", "Unzip"),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read_bytes(data)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (path := tmp_path / "huge.jsonl").touch()
    os.truncate(path, 200_000_001)
    with pytest.raises(Refusal, match="200 MB"):
        read_path(path)


def damage(data, chance):
    at = chance.randrange(len(data))
    values = list(re.finditer(rb'(?<=: )(?:"[^"]*"|\[[^][]*\]|\{[^{}]*\})', data))
    if values and chance.random() < 0.5:
        other = chance.choice([b"null", b"7", b"[]", b"{}", b"[[1]]", b'"root"', b'"\\ud800"'])
        start, end = chance.choice(values).span()
        return data[:start] + other + data[end:]
    junk = chance.randbytes(chance.randrange(1, 4))
    return chance.choice([data[: at + 1], data[:at] + junk + data[at + chance.randrange(40) :]])


@pytest.mark.parametrize("source", EVERY_KIND)
def test_a_damaged_file_is_drafted_or_refused_with_the_place(source):
    chance, outcomes = random.Random(source), set()
    data = EVERY_KIND[source]
    if source == "Claude Code":
        data += lines(claude_call("TodoWrite", todos=[{"id": "1", "content": "Buy the cups"}]))
    for _ in range(400):
        try:
            read = read_bytes(damage(damage(data, chance), chance))
        except Refusal as refusal:
            assert re.search(r"At line \d|holds no conversation", str(refusal))
            outcomes.add("refused")
        else:
            for task in draft_tasks(read).tasks:
                assert task.text and task.text == one_line(task.text)
                outcomes.add("drafted")
    assert outcomes == {"refused", "drafted"}


def test_codex_keeps_its_last_plan_and_skips_a_call_that_is_not_json():
    def call(arguments):
        payload = {"type": "function_call", "name": "update_plan", "arguments": arguments}
        return {"type": "response_item", "payload": payload}

    first = {"plan": [{"step": "Taste", "status": "pending"}]}
    last = {"plan": [{"step": "Brew", "status": "completed"}, {"step": "Pour"}]}
    calls = lines(call(json.dumps(first)), call(json.dumps(last)), call("{oops"))
    assert said(made.codex() + calls) == [ASKED, PLAN, "- [x] Brew\n- [ ] Pour"]


def test_a_whole_gemini_history_replaces_the_earlier_messages():
    call = {"name": "write_todos", "args": {"todos": [{"description": "Pour"}]}}
    history = [{"id": "9", "type": "gemini", "content": "Afresh", "toolCalls": [call]}]
    assert said(made.gemini() + lines({"$set": {"messages": history}})) == ["Afresh", "- [ ] Pour"]


def test_what_nobody_said_in_claude_codes_main_thread_is_left_out():
    rows = lines(
        claude_row("user", "Opening summary", isCompactSummary=True),
        claude_row("user", "A notice", isMeta=True),
        claude_row("assistant", "A subagent", isSidechain=True),
        claude_row("user", "<command-name>/clear</command-name>"),
        claude_row("user", "[Request interrupted by user]"),
        claude_row("user", [{"type": "tool_result", "content": "Output"}]),
        claude_row("user", "Later summary", isCompactSummary=True),
        claude_row("user", "Carry on"),
    )
    assert said(rows) == ["Opening summary", "Carry on"]


def test_a_meeting_is_split_by_speaker_but_not_at_a_label_above_a_list():
    read = read_bytes(b"[09:31] Chair: Welcome.\nSupplies:\n- cups\nB: Thanks.")
    assert [(turn.speaker, turn.text) for turn in read.turns] == [
        ("Chair", "Welcome.\nSupplies:\n- cups"),
        ("B", "Thanks."),
    ]


def test_what_was_typed_while_claude_code_worked_is_read():
    def queued(prompt, **more):
        attachment = {"type": "queued_command", "prompt": prompt, **more}
        return {"type": "attachment", "attachment": attachment}

    rows = made.lines(
        queued("Skip the chairs", commandMode="prompt", origin={"kind": "human"}),
        queued([{"type": "image"}, {"type": "text", "text": "And the menu"}]),
        queued("A build has ended", commandMode="task-notification"),
        queued("From another agent", origin={"kind": "peer"}),
        queued("To a subagent") | {"isSidechain": True},
    )
    turns = read_bytes(made.claude_code() + rows).turns[2:]
    assert [(turn.speaker, turn.text) for turn in turns] == [
        ("User", "Skip the chairs"),
        ("User", "And the menu"),
    ]


@pytest.mark.parametrize(("leaf", "shown"), [(None, "ade"), ("c", "abc"), ("gone", "ade")])
def test_a_claude_export_is_read_along_the_branch_that_was_shown(leaf, shown):
    parents = {"a": "00000000-0000-4000-8000-000000000000", "b": "a", "c": "b", "d": "a", "e": "d"}
    messages = [
        {"uuid": name, "parent_message_uuid": parent, "sender": "human", "text": name}
        for name, parent in parents.items()
    ]
    export = [{"chat_messages": messages, "current_leaf_message_uuid": leaf}]
    assert "".join(turn.text for turn in read_bytes(json.dumps(export).encode()).turns) == shown
