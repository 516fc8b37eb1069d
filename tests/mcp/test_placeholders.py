"""Empty values that only fill unused arguments destroy nothing, and those that are meant work."""

from copy import deepcopy

import pytest

from duebook.common.caller import Grant
from duebook.mcp.tools import TOOLS, call_tool
from tests.support.seeds import MORE

EMPTY = ["", [], 0, False, {}, " ", "[]", "{}", "0", "false", "[ ]", '[""]', "\0"]
TASK = {
    "group": "Build",
    "description": "Why",
    "priority": "high",
    "tags": ["ui"],
    "due": "2047-05-04",
    "after": ["t2"],
    "alarm_minutes_before": 30,
    "color": "#ef4444",
    "pinned": True,
}
EVENT = {
    "title": "Retro",
    "start": "2047-05-03",
    "end": "2047-05-04",
    "location": "Lyon",
    "description": "Why",
    "recurrence": "weekly",
    "alarm_minutes_before": 30,
}
ITEM = {"id": "1", "content": "Lint", "priority": "low", "status": "pending"}
CALLS = [
    ("backlog_add", {"tasks": [{"text": "New"}]}),
    ("backlog_list", {}),
    ("backlog_update", {"ops": [{"op": "edit", "task": "t1", "text": "New"}]}),
    ("backlog_update", {"ops": [{"op": "edit", "task": "t1", "priority": "low"}]}),
    ("backlog_update", {"ops": [{"op": "complete", "task": "t2"}]}),
    ("backlog_update", {"ops": [{"op": "move", "task": "t1", "list": "Other"}]}),
    ("backlog_update", {"ops": [{"op": "remove", "task": "t1"}]}),
    ("backlog_update", {"ops": [{"op": "restore", "task": "t3"}]}),
    ("backlog_update", {"ops": [{"op": "note", "task": "t1", "text": "New"}]}),
    ("backlog_update", {"ops": [{"op": "claim", "task": "t2"}]}),
    ("backlog_update", {"ops": [{"op": "release", "task": "t4"}]}),
    ("backlog_categories", {"ops": [{"op": "list.create", "name": "New"}]}),
    ("backlog_categories", {"ops": [{"op": "list.edit", "list": "wip", "color": "teal"}]}),
    ("backlog_categories", {"ops": [{"op": "list.remove", "list": "Spare"}]}),
    ("backlog_next", {}),
    ("agenda_add", {"events": [{"title": "New", "start": "2047-06-01T10:00"}]}),
    ("agenda_list", {}),
    ("agenda_update", {"changes": [{"event_id": "e1", "title": "New"}]}),
    ("agenda_update", {"changes": [{"event_id": "e1", "location": "Oslo"}]}),
    ("agenda_remove", {"event_ids": ["e1"]}),
    ("todo_read", {}),
    ("todo_write", {"todos": [{"id": "1", "status": "in_progress"}], "merge": True}),
]


def fill(book):
    book.add([{"text": "First", **TASK, "after": []}, {"text": "Second", "group": "Build"}])
    book.add(["Archived", "Held"], list="Other")
    book.update([{"op": "edit", "task": "t1", "after": ["t2"]}, {"op": "remove", "task": "t3"}])
    book.update([{"op": "claim", "task": "t4"}])
    book.update_lists([{"op": "list.edit", "list": "wip", "name": "Now", "steps_in_order": True}])
    book.update_lists([{"op": "list.create", "name": "Spare"}])
    book.add_events(EVENT)
    book.todo_write([ITEM])
    return book


@pytest.fixture
def chat(laptop):
    return fill(laptop.open("chat", real_time=True))


def optional_arguments(schema, arguments):
    """Each one that the call leaves out, as the key of its array (if any) and its name."""
    for name, inner in schema["properties"].items():
        if name not in arguments:
            yield None, name
        elif "properties" in inner.get("items", {}):
            given = arguments[name][0]
            yield from ((name, key) for key in inner["items"]["properties"] if key not in given)


def padded(arguments, places, value):
    arguments = deepcopy(arguments)
    for array, name in places:
        (arguments[array][0] if array else arguments)[name] = value
    return arguments


def is_meant(arguments, place, value):
    """Whether this one empty value plainly asks for a reopening, or a new item's reminder."""
    array, name = place
    if name == "done":
        return value is False and arguments["ops"][0]["op"] == "complete"
    return (array, name, repr(value)) == ("events", "alarm_minutes_before", "0")


def effect(agent, book, tool, arguments):
    """What a call changes, field by field, or else what it says. The change is then undone."""
    before = book.log(limit=1)[0].revision
    result = agent.raw(tool, arguments, meta={"threadId": "chat"})
    text = result.content[0].text
    assert not result.is_error, (tool, arguments, text)
    assert "refused" not in text, (tool, arguments, text)
    (last,) = book.log(limit=1)
    if last.revision == before:
        return text
    book.undo(last.revision)
    varying = ("id", "uid", "at", "created_at", "touched_at", "done_at", "position")
    return [
        (
            change.action,
            {name: new for name, new in (change.new or {}).items() if name not in varying},
        )
        for change in last.changes
    ]


def test_a_placeholder_in_any_argument_of_any_tool_counts_as_not_given(laptop, chat):
    agent = laptop.agent()
    schemas = {tool.name: tool.input_schema for tool in agent.tools()}
    assert {tool for tool, _ in CALLS} == set(schemas)
    for turn, (tool, arguments) in enumerate(CALLS):
        expected = effect(agent, chat, tool, arguments)
        places = list(optional_arguments(schemas[tool], arguments))
        trials = [padded(arguments, places, value) for value in [*EMPTY, None]]
        # A tool with four calls or more takes these in turn.
        takes_turns = sum(name == tool for name, _ in CALLS) >= 4 and not MORE
        trials += [
            padded(arguments, [place], value)
            for place in places
            for value in ([EMPTY[turn % 4]] if takes_turns else EMPTY[:4])
            if not is_meant(arguments, place, value)
        ]
        for trial in trials:
            assert effect(agent, chat, tool, trial) == expected, trial


def say(book, tool, **arguments):
    reply = call_tool(book, book.caller, tool, arguments)
    assert not reply.is_error, reply.text
    return reply.text


def edit(book, **fields):
    return say(book, "backlog_update", ops=[{"op": "edit", "task": "t1", **fields}])


def emptied(book):
    (task,) = book.tasks(ids="t1")
    return [name for name in TASK if not getattr(task, name)]


def test_the_reply_names_what_changed_and_how_to_clear_what_was_kept(chat):
    assert edit(chat, text="New", priority="high", description="", group="", clear=["due"]) == (
        "1 of 1 change(s) applied.\n"
        '- edited t1 "New": changed text; emptied due\n'
        "Empty values count as not given, so these were kept: t1 (group, description). "
        'To empty a field, edit with clear: ["group"].\n'
        "No project."
    )
    assert "kept" not in edit(chat, text="Newer", due="")
    assert "kept" not in edit(chat, tags=[], clear=["tags"])
    assert 'edit changed nothing: t1 "Newer" was given only empty values' in edit(chat, color="")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"pinned": False}, ["pinned"]),
        ({"pinned": "false", "text": None, "done": None, "due": None}, ["pinned"]),
        ({"pinned": False, "due": None}, ["due", "pinned"]),
        ({"pinned": False, "text": "New"}, []),
        ({"pinned": False, "permanent": False}, []),
        ({"pinned": False, "alarm_minutes_before": 0}, []),
        ({"alarm_minutes_before": 0}, ["alarm_minutes_before"]),
        ({"due": None, "tags": None, "color": None}, ["tags", "due", "color"]),
        ({"due": None, "tags": None, "text": "New"}, ["tags", "due"]),
        ({"due": None, "tags": None, "group": None, "text": "New"}, []),
        ({"due": None, "description": ""}, []),
        ({"due": None, "clear": None}, []),
        ({"due": "", "tags": [], "clear": ["due", "pinned", ""]}, ["due", "pinned"]),
        ({"tags": [""], "after": [" "], "dueAt": 0, "description": "null"}, []),
    ],
    ids=str,
)
def test_an_edit_empties_only_what_is_plainly_meant(chat, fields, expected):
    edit(chat, **fields)
    assert emptied(chat) == expected


def test_zero_minutes_sets_a_first_reminder_but_not_among_padding(chat):
    new = {"title": "Call", "start": "2047-06-01T10:00", "alarm_minutes_before": 0}
    assert "set no reminder" in say(chat, "agenda_add", events=[{**new, "end": ""}])
    say(chat, "agenda_add", events=[{**new, "all_day": False}])
    assert [event.alarm_minutes_before for event in chat.events(tasks=False)] == [30, None, 0]
    edit(chat, task="t2", due="friday 9:00", alarm_minutes_before=0)
    assert chat.tasks(ids="t2")[0].alarm_minutes_before == 0


def test_done_false_reopens_unless_it_is_padding(chat):
    reopen = {"op": "complete", "task": "t2", "done": False}
    assert "Now ready: t1" in say(chat, "backlog_update", ops=[{**reopen, "text": ""}])
    assert "To reopen a task" in say(chat, "backlog_update", ops=[{**reopen, "text": ""}])
    assert "reopened t2" in say(chat, "backlog_update", ops=[{**reopen, "text": None}])


def test_a_list_is_reset_only_by_a_lone_value(chat):
    def change(**fields):
        return say(chat, "backlog_categories", ops=[{"op": "list.edit", "list": "wip", **fields}])

    def stored():
        return next((one.name, one.steps_in_order) for one in chat.lists() if one.builtin == "wip")

    assert 'kept: "Now" (name, steps_in_order)' in change(name="", steps_in_order=False)
    assert "stay in order" in say(chat, "backlog_add", tasks="New", steps_in_order=False)
    assert "changed nothing" in change(list="Spare", name="")
    assert stored() == ("Now", True)
    change(name="")
    change(steps_in_order=False)
    assert stored() == ("In progress", False)
    assert "stay in order" not in say(chat, "backlog_add", tasks="New", steps_in_order=False)


def test_an_event_keeps_its_fields_and_all_day_ends_when_asked(chat):
    change = {"event_id": "e1", "all_day": False}
    reply = say(chat, "agenda_update", changes=[{**change, "end": "", "location": None}])
    assert "kept: e1 (end, location, all_day)" in reply
    say(chat, "agenda_update", changes=[change])
    (event,) = chat.events(tasks=False)
    assert (event.all_day, event.location) == (False, "Lyon")


def test_what_was_kept_is_named_as_the_next_edit_must_name_it(chat):
    def change(**fields):
        return say(chat, "agenda_update", changes=[{"event_id": "e1", **fields}])

    padding = {"location": "", "recurrence": ""}
    one = change(occurrence="2047-05-10", title="One", following=False, **padding)
    assert 'kept: e1 with occurrence "2047-05-10" (location).' in one
    rest = {"occurrence": "2047-05-17", "following": True, **padding}
    assert 'kept: e1 with occurrence "2047-05-17" and following (location, r' in change(**rest)
    assert "kept: e2 (location, recurrence)" in change(title="Rest", **rest)
    renaming = {"op": "list.edit", "list": "Now", "name": "Today", "steps_in_order": False}
    assert 'kept: "Today" (steps_in_order)' in say(chat, "backlog_categories", ops=[renaming])


def test_choosing_one_occurrence_is_no_padding(chat):
    def change(**fields):
        one = {"event_id": "e1", "occurrence": "2047-05-10", "following": False}
        return say(chat, "agenda_update", changes=[{**one, **fields}])

    assert "emptied location" in change(location=None)
    assert "send alarm_minutes_before: 0 alone" in change(alarm_minutes_before=0, title="")
    assert "changed alarm_minutes_before" in change(alarm_minutes_before=0)
    (series,) = chat.events(tasks=False)
    assert (series.location, series.alarm_minutes_before) == ("Lyon", 30)


def test_a_checklist_is_replaced_by_an_empty_one_when_merge_is_false(chat):
    assert "was kept" in say(chat, "todo_write", todos="[ ]", merge=False, resume="")
    assert chat.todo_read() == [ITEM]
    assert "dropped 1 unfinished item" in say(chat, "todo_write", todos=[], merge=False)
    assert chat.todo_read() == []


@pytest.mark.parametrize("beside", [{"resume": ""}, {"merge": False, "session": ""}], ids=str)
def test_a_checklist_is_cleared_only_by_a_lone_empty_array(chat, beside):
    assert "send todos: [] alone" in say(chat, "todo_write", todos=[], **beside)
    for value in ("", {}, 0, False):
        say(chat, "todo_write", todos=value)
    assert chat.todo_read() == [ITEM]
    say(chat, "todo_write", todos=[], session="chat")
    assert chat.todo_read() == []


def test_a_zero_is_a_word_in_a_search_and_a_new_step(chat):
    say(chat, "backlog_add", tasks=[{"text": "Returns false", "group": "0"}], list="Other")
    assert "Step: 0\n[t5] Returns false\n" in say(chat, "backlog_list", search="false")
    assert "[t1]" not in say(chat, "backlog_list", search="false")


def test_the_rule_holds_under_both_names_and_in_no_other_door(chat):
    op = {"op": "edit", "task": "t1", "description": "", "pinned": False}
    (name,) = (tool.mnemosyne_name for tool in TOOLS if tool.name == "backlog_update")
    say(chat, name, ops=[op])
    assert emptied(chat) == []
    chat.update([op])
    assert emptied(chat) == ["description", "pinned"]


def test_a_write_only_token_is_told_the_same_whatever_is_stored(laptop, chat):
    writer = laptop.open("writer", grant=Grant(["todo:write", "agenda:write"], personal=True))
    padding = {"description": "", "due": "", "tags": []}
    for fields in ({"text": "New", "priority": "high", **padding}, padding):
        full, bare = (edit(writer, task=task, **fields) for task in ("t1", "t2"))
        assert full.replace("t1", "t2") == bare
    replies = [
        say(writer, "agenda_update", changes=[{"event_id": "e1", "title": "New", "location": ""}]),
        say(writer, "backlog_add", tasks="New", steps_in_order=False),
        say(
            writer,
            "backlog_categories",
            ops=[{"op": "list.edit", "list": "wip", "color": "red", "steps_in_order": False}],
        ),
    ]
    assert [reply for reply in replies if "kept" in reply or "in order" in reply] == []
