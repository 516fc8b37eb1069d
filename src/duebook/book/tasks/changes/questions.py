"""An agent's question on a task, and the person's answer."""

from duebook.book.core import sessions
from duebook.book.core.command import check_size
from duebook.book.core.records import Note, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.changes.operations import GuardedOp, TaskOp, as_shared, new_note
from duebook.book.tasks.info import with_options
from duebook.book.tasks.work import claims, handover
from duebook.book.tasks.work.claims import refusal
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, paragraphs, quote

OPTION_LIMIT, OPTION_LENGTH = 9, 300


def read_options(given: list[str]) -> list[str]:
    options = [option for option in dict.fromkeys(map(one_line, given)) if option]
    check_size(options, "options", OPTION_LIMIT)
    if any(len(option) > OPTION_LENGTH for option in options):
        raise Refusal(
            Code.TOO_LONG,
            f"An option has at most {OPTION_LENGTH} characters. Explain it in the question.",
            limit=OPTION_LENGTH,
        )
    return options


def question_as_note(tx: Transaction, task: Task) -> Note:
    asked = task.question
    text = with_options(asked["text"], asked["options"])
    return Note(tx.new_id(Note), task.id, asked["author"], asked["at"], text, "question")


class Ask(TaskOp, tag="ask"):
    text: str
    options: list[str] = []

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if not (text := as_shared(tx, paragraphs(self.text, "question"))):
            raise refusal(Code.TEXT_EMPTY, task, "was given a blank question.")
        options = [as_shared(tx, option) for option in read_options(self.options)]
        claims.check_may_take(tx, task)
        claims.refuse_if_closed(task)
        if task.question.get("text") != text or task.question["options"] != options:
            claims.refuse_if_with_person(task, "Add what else you have to say as a note.")
            self._ask(tx, task, text, options)
        detail = ". Nobody holds it until the answer, which you will be told. Take other work"
        if tx.caller.task:
            detail = ". Stop now: an agent is started on it again after the answer"
        return "asked the person about", detail

    def _ask(self, tx: Transaction, task: Task, text: str, options: list[str]) -> None:
        sent_by = sessions.ensure_session(tx).id if tx.caller.agent else None
        question = {"text": text, "options": options, "author": tx.author, "at": tx.now}
        unclaimed = claims.unclaimed(tx, task)
        tx.update("asked", task, question=question, sent_by=sent_by, returned=False, **unclaimed)
        own = handover.own_checklist(tx)
        if own and own.task_id == task.id and own.unfinished:
            tx.update("left", own, session_id=None)  # it waits there for the next agent


class Answer(GuardedOp, tag="answer"):
    text: str
    """An option may be given by its number."""

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if not (task.question and task.is_open):
            raise claims.wrong_state(tx, task, "and has no question. To say something, add a note.")
        self.check_unchanged(tx, task)
        if not (text := paragraphs(self.text, "answer")):
            raise refusal(Code.TEXT_EMPTY, task, "was given a blank answer.")
        text = _chosen(text, task.question["options"])
        tx.update("answered", task, question={}, returned=True)
        tx.insert("added", [question_as_note(tx, task), new_note(tx, task, text, "answer")])
        return "answered", f": {quote(text)}{'. Claim it to go on' if tx.caller.agent else ''}"


def _chosen(text: str, options: list[str]) -> str:
    """Where the options have numbers of their own, such as `3 retries`, a number means itself."""
    if any(option[0].isdecimal() for option in options):
        return text
    return {str(number): option for number, option in enumerate(options, 1)}.get(text.strip(), text)
