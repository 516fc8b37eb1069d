"""Decisions: the lines that every later task of a project must respect."""

import os
import re
from collections.abc import Iterable
from datetime import datetime
from typing import ClassVar

from msgspec import Struct

from duebook.book.core.command import Command, Op, Outcome, Result, check_size, needs, quote_subject
from duebook.book.core.records import Decision
from duebook.book.core.transaction import Transaction
from duebook.common.caller import TODO_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import check_length, join_limited, name_key, one_line, quote

ALL_DECISIONS = "decisions"
"""Among the ids of a listing, this asks for every decision."""
READ_ALL_DECISIONS = f'backlog_list ids: ["{ALL_DECISIONS}"]'
LENGTH_LIMIT = 500
COUNT_LIMIT = 500
"""For one project."""


class DecisionInfo(Struct):
    id: str
    text: str
    author: str
    at: datetime
    project: str | None


def decision_number(decision_id: str) -> int | None:
    match = re.fullmatch(r"\[?d?([0-9]{1,9})\]?", decision_id.strip().lower())
    return int(match[1]) if match else None


def decisions_of(tx: Transaction, project_id: int | None) -> list[Decision]:
    """Those of one project, or with None of the person's own lists. The oldest first."""
    if project_id is None:
        return list(filter(tx.visible.shows, tx.find(Decision, "project_id IS NULL ORDER BY id")))
    # An undo may bring one back into a project that has been merged into this one since.
    return tx.among(Decision, tx.visible.projects.merged_with(project_id), "project_id")


def decisions_here(tx: Transaction) -> list[Decision]:
    """Those of the caller's project. Outside any project, all that the caller sees."""
    if tx.visible.project_id is None:
        return list(filter(tx.visible.shows, tx.find(Decision, "TRUE ORDER BY id")))
    return decisions_of(tx, tx.visible.project_id)


def describe_decisions(tx: Transaction, decisions: Iterable[Decision]) -> list[DecisionInfo]:
    name_of = tx.visible.project_name
    return [
        DecisionInfo(
            each.public_id, each.text, each.author, tx.local(each.at), name_of(each.project_id)
        )
        for each in decisions
    ]


def is_decision_id(name: str) -> bool:
    """Whether an id in a listing asks for decisions. A uid, which may look alike, is longer."""
    return re.fullmatch(rf"\[?d[0-9]{{1,5}}\]?|{ALL_DECISIONS}", name.strip().lower()) is not None


def decisions_named(tx: Transaction, ids: list[str]) -> list[DecisionInfo]:
    if ALL_DECISIONS in (name.strip().lower() for name in ids):
        return describe_decisions(tx, decisions_here(tx))
    return describe_decisions(tx, [_require(tx, name) for name in dict.fromkeys(ids)])


def read_decision(text: str) -> str:
    check_length(text, "decision")
    if not (line := one_line(text)):
        raise Refusal(Code.TEXT_EMPTY, "A decision needs some text.")
    if len(line) > LENGTH_LIMIT:
        raise Refusal(
            Code.TOO_LONG,
            f"A decision is one line of at most {LENGTH_LIMIT} characters, and this has "
            f"{len(line):,}. Shorten it, or split it into several.",
            limit=LENGTH_LIMIT,
        )
    return line


def remember(tx: Transaction, project_id: int | None, texts: list[str]) -> list[Decision]:
    """Store those of these decisions that the project lacks, and give them."""
    check_size(texts, "decisions")
    if not (lines := [read_decision(text) for text in texts]):
        return []
    existing = decisions_of(tx, project_id)
    known = {name_key(each.text) for each in existing if tx.caller.may(TODO_READ)}
    new: dict[str, str] = {}
    for line in lines:
        if name_key(line) not in known:
            new.setdefault(name_key(line), line)
    if new and len(existing) + len(new) > COUNT_LIMIT:
        raise Refusal(
            Code.TOO_MANY,
            f"A project has at most {COUNT_LIMIT} decisions. Forget some that have lost their use.",
            limit=COUNT_LIMIT,
        )
    decisions = [
        Decision(tx.new_id(Decision), os.urandom(16).hex(), project_id, line, tx.author, tx.now)
        for line in new.values()
    ]
    tx.insert("remembered", decisions)
    return decisions


def _require(tx: Transaction, decision_id: str) -> Decision:
    here, number = decisions_here(tx), decision_number(decision_id)
    if found := next((each for each in here if each.id == number), None):
        return found
    ids = join_limited([each.public_id for each in here]) or "none"
    raise Refusal(
        Code.NOT_FOUND, f"No decision here has the id {quote(decision_id, 40)}. There are: {ids}."
    )


def _outcome(verb: str, decision: Decision) -> Outcome:
    message = f"{verb} {decision.public_id} {quote_subject(decision.text)}"
    return Outcome(message=message, id=decision.public_id, subject=decision.text)


def _refusal(code: Code, decision: Decision, message: str) -> Refusal:
    name = f"{decision.public_id} {quote_subject(decision.text)}"
    return Refusal(code, f"{name} {message}", id=decision.public_id, subject=decision.text)


def _refuse_a_double(tx: Transaction, project_id: int | None, line: str, own_id: int = 0) -> None:
    """A caller that may not read is not told that its words are there already."""
    for other in decisions_of(tx, project_id) if tx.caller.may(TODO_READ) else ():
        if other.id != own_id and name_key(other.text) == name_key(line):
            raise _refusal(Code.NO_CHANGE, other, "says that already.")


class Remember(Op, tag="remember"):
    text: str
    task: str | None = None
    """A task of the project that the decision is for, if that is not the caller's."""

    def apply(self, tx: Transaction) -> Outcome:
        visible = tx.visible
        if self.task:
            project_id = tx.project_of(visible.require_task(self.task))
        else:
            project_id = visible.default_list(visible.project_id).project_id
        _refuse_a_double(tx, project_id, read_decision(self.text))
        (decision,) = remember(tx, project_id, [self.text])
        return _outcome("remembered", decision)


class Forget(Op, tag="forget"):
    aliases: ClassVar[dict[str, str]] = {"id": "text"}

    text: str = ""
    """The decision's id."""
    task: str = ""
    """A model may put it here, as for every other operation."""

    def apply(self, tx: Transaction) -> Outcome:
        decision = _require(tx, self.text or self.task)
        tx.delete("forgot", [decision])
        return _outcome("forgot", decision)


class EditDecision(Op, tag="decision.edit"):
    id: str
    text: str
    was: str | None = None
    """Its text as the caller last read it. If that has changed since, the edit is refused."""

    def compares_stored_values(self) -> bool:
        return self.was is not None

    def apply(self, tx: Transaction) -> Outcome:
        decision, line = _require(tx, self.id), read_decision(self.text)
        if line == decision.text:
            raise _refusal(Code.NO_CHANGE, decision, "says that already.")
        if self.was not in (None, decision.text):
            raise _refusal(Code.CONFLICT, decision, "has been changed by someone else.")
        _refuse_a_double(tx, decision.project_id, line, decision.id)
        edited = tx.update("edited", decision, text=line, author=tx.author, at=tx.now)
        return _outcome("edited", edited)


class Decisions(Result):
    decisions: list[DecisionInfo]


class ListDecisions(Command[Decisions]):
    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> Decisions:
        return Decisions(describe_decisions(tx, decisions_here(tx)))
