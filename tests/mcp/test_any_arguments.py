"""Whatever a model sends, it gets an answer or a refusal."""

import random

from duebook.mcp.tools import TOOLS, call_tool
from tests.support.seeds import MORE, seeded_on

ODD = [
    *(None, True, 0, -1, 1, 2, 2**63, 1.5, 1e308, "", " ", "true", "1", "[", "[]", "{}", '["t1"]'),
    *(
        "t1",
        "t2",
        "#1",
        "e1",
        "list:1",
        "me/",
        "Other",
        "none",
        "/",
        "~x",
        "%_\\",
        "\x00",
        "é" * 400,
    ),
    *(
        "²",
        "٣",
        "{}{0}",
        "red",
        "friday",
        "2027-03-28T02:30",
        "1000-01-01T00:00+14:00",
        "9000-12-31",
    ),
    *(
        "weekly",
        "FREQ=DAILY;COUNT=0",
        "Europe/Paris",
        "../UTC",
        "[" * 5000,
        [],
        [[]],
        {},
        {"a": {}},
    ),
]
PLAUSIBLE = {
    **dict.fromkeys(("task", "before", "after", "ids", "parent"), ("t1", "t2", "t3")),
    **dict.fromkeys(("event_id", "event_ids"), tuple(f"e{n}" for n in range(1, 20))),
    **dict.fromkeys(("due", "start", "end", "from", "to", "occurrence"), ("friday", "+9d 10:00")),
    **dict.fromkeys(("list", "name"), ("Other", "Blog")),
    "project": ("none",),
    "color": ("red",),
    "url": ("https://example.org",),
    "since": ("2h", "yesterday"),
    "clear": ("due", "end"),
    "timezone": ("Asia/Tokyo",),
    "recurrence": ("daily", "monthly"),
    "session": ("a", "b"),
}


def invent(schema, name, generator):
    if generator.random() < 0.12:
        return generator.choice(ODD)
    if schema["type"] == "array":
        return [invent(schema["items"], name, generator) for _ in range(generator.randint(1, 2))]
    if schema["type"] == "object":
        properties = schema["properties"]
        share = generator.choice([0.05, 0.15, 0.3, 0.9])
        chosen = [
            key for key in properties if generator.random() < (0.9 if key == "task" else share)
        ]
        keys = dict.fromkeys([*schema.get("required", []), *chosen])
        return {key: invent(properties[key], key, generator) for key in keys}
    by_type = {"boolean": (True, False), "integer": (0, 1, 30), "string": ("Some words", "1")}
    return generator.choice(schema.get("enum") or PLAUSIBLE.get(name) or by_type[schema["type"]])


@seeded_on(sqlite=[1], postgres=[0])
def test_random_arguments_never_meet_a_fault_or_the_databases_own_error(machine, seed):
    generator, book, answered = random.Random(seed), machine.open("chat"), set()
    for turn in range(2000):
        if turn >= 600 and len(answered) == len(TOOLS) and not MORE:
            break
        tool = generator.choice(TOOLS)
        arguments = invent(tool.schema(), "", generator)
        if isinstance(arguments, dict):
            reply = call_tool(book, book.caller, tool.name, arguments)
            assert "internal error" not in reply.text, (tool.name, arguments, reply.text)
            assert "could not be used" not in reply.text, (tool.name, arguments, reply.text)
            answered |= set() if reply.is_error else {tool.name}
    assert answered == {tool.name for tool in TOOLS}
