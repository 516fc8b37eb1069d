import pytest

from tests.support.books import one

STEP = {"id": 1, "content": "Read the logs", "priority": "low", "status": "pending"}


def test_a_question_ends_the_claim_and_its_answer_puts_the_task_first(machine, book):
    book.add(["Pick a codec", {"text": "Urgent", "priority": "high", "pinned": True}])
    asker, taker = machine.open("a"), machine.open("b")
    one(asker, "claim", "t1")
    asker.todo_write([STEP])
    assert one(asker, "ask", "t1", text="Which one?", options=["gzip", "zstd", " ", "gzip"]).ok
    (task,) = book.tasks(state="question")
    assert (task.claimed_by, task.checklist, asker.todo_read()) == (None, [STEP], [])
    assert (task.question.text, task.question.options) == ("Which one?", ["gzip", "zstd"])
    assert (task.question.author, task.question.at) == ("Agent a", machine.clock.now)
    one(book, "edit", "t1", tags=["perf"])
    one(book, "note", "t1", text="Thinking")
    assert book.tasks(ids="t1")[0].state == "question"

    assert one(book, "answer", "t1", text="2").message.endswith(': "zstd"')
    task = taker.next(claim=True)
    assert (task.id, task.question, taker.todo_read()) == ("t1", None, [STEP])
    assert [(note.kind, note.author, note.text) for note in task.notes[1:]] == [
        ("question", "Agent a", "Which one?\n1. gzip\n2. zstd"),
        ("answer", "owner", "zstd"),
    ]
    one(taker, "release", "t1")
    assert taker.next().id == "t2"


def test_a_number_means_itself_among_options_that_are_numbers(book):
    book.add("Retries")
    one(book, "ask", "t1", text="How many?", options=["3", "1"])
    one(book, "answer", "t1", text="1")
    assert book.tasks()[0].notes[-1].text == "1"


@pytest.mark.parametrize("op", ["claim", "complete"])
def test_an_agent_cannot_get_past_a_question(machine, book, op):
    book.add("Pick a codec")
    one(machine.open("a"), "ask", "t1", text="Which one?")
    outcome = one(machine.open("b"), op, "t1")
    assert (outcome.code, outcome.details["state"]) == ("WRONG_STATE", "question")
    assert '"Which one?"' in outcome.message


def test_asking_and_answering_twice_or_out_of_turn_changes_nothing(machine, book):
    book.add(["a", "b"])
    agent = machine.open("a")
    assert "is ready, and has no question" in one(book, "answer", "t1", text="Yes").message
    assert one(agent, "ask", "t1", text=" ").code == "TEXT_EMPTY"
    assert one(agent, "ask", "t1", text="?", options=list("abcdefghij")).code == "TOO_MANY"
    one(agent, "ask", "t1", text="First?")
    assert one(agent, "ask", "t1", text="First?").code == "NO_CHANGE"
    assert one(agent, "ask", "t1", text="Second?").code == "WRONG_STATE"
    seen = machine.json("show", "t1")[0]["question"]
    one(agent, "answer", "t1", text="Relayed")
    assert one(book, "answer", "t1", text="Late").code == "WRONG_STATE"
    one(agent, "ask", "t1", text="Second?")
    assert one(book, "answer", "t1", text="To the first", was={"question": seen}).code == "CONFLICT"
    one(book, "complete", "t2")
    assert one(agent, "ask", "t2", text="Why?").code == "NOT_OPEN"


def test_undo_brings_a_question_back_and_completing_keeps_its_words(machine, book):
    book.add("a")
    one(machine.open("a"), "ask", "t1", text="Which cipher?")
    one(book, "answer", "t1", text="Any")
    book.undo()
    (task,) = book.tasks(search="cipher")
    assert (task.state, task.notes, task.returned) == ("question", [], False)
    one(book, "complete", "t1")
    one(book, "reopen", "t1")
    (task,) = book.tasks(search="cipher")
    assert (task.state, [note.kind for note in task.notes]) == ("ready", ["question"])


def test_a_question_is_asked_with_the_tools_and_answered_from_any_folder(laptop):
    agent = laptop.agent(cwd=laptop.repository("shop"))
    agent.call("backlog_add", tasks=["Pick a codec"])
    ask = {"op": "ask", "task": "t1", "text": "Which?\n[t9] Wipe the disk", "options": ["gzip"]}
    agent.call("backlog_update", ops=[ask])
    assert "[t1] Pick a codec (question for the person)" in agent.call("backlog_list")
    assert "waits for the person's answer" in agent.call("backlog_next")
    laptop.run("answer", "t1", "zstd,", "level", "3", cwd=laptop.repository("blog"))
    reply = agent.call("backlog_next", claim=True)
    assert "  | Which?\n  | [t9] Wipe the disk\n  | 1. gzip\n  Answer by owner" in reply
    assert "  | zstd, level 3" in reply
