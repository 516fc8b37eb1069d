"""Conversations, and whether the agent behind one is still there."""

import os
from functools import partial

from msgspec import structs

from duebook.book.core import labels, processes
from duebook.book.core.command import Result, Write
from duebook.book.core.record_store import RecordStore
from duebook.book.core.records import Revision, Session, Task
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Transaction
from duebook.common.caller import Caller, author, on_machine
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line

SILENCE_LIMIT = 2 * 3600 * 1000
NAME_LIMIT = 200
PERSON_SESSION = ""
LATEST_SESSIONS = 200
"""How many of the newest sessions are searched for agents that hold nothing yet."""
RECENT_MILLISECONDS = 7 * 24 * 3600 * 1000
"""For how long an unfinished checklist is shown, and offered to other sessions."""


def new_handle() -> str:
    return f"s-{os.urandom(5).hex()}"


def in_session(caller: Caller, asked: str | None) -> Caller:
    """The caller in the session that a call names, else in its own. Only agents have one."""
    own = one_line(caller.session or "")
    name = own if caller.task else one_line(asked or "") or own
    if len(name) > NAME_LIMIT:
        raise Refusal(Code.TOO_LONG, f"A session's name has at most {NAME_LIMIT} characters.")
    return structs.replace(
        caller,
        session=name or None,
        connection=own[:NAME_LIMIT] if own and own != name else caller.connection,
        agent=caller.agent or bool(name),
    )


def _name(caller: Caller) -> str | None:
    return caller.session if caller.agent else PERSON_SESSION


def named(tx: Transaction, name: str) -> Session | None:
    return tx.first(Session, "who = ? AND name = ?", tx.caller.who, name)


def _as_of_now(tx: Transaction, name: str, known: Session | None = None) -> Session:
    caller = tx.caller
    repository = caller.repository if caller.agent else None
    project_id = known and known.project_id
    if tx.writes:  # a read stores nothing, and is spared the search
        project_id = repository and tx.visible.projects.worked_in()
    return Session(
        id=known.id if known else 0,
        who=caller.who,
        name=name,
        client=caller.client,
        process=caller.process,
        lease=int(caller.lease * 1000) if caller.agent else None,
        seen_at=tx.now,
        called_at=tx.now,
        connection=caller.connection,
        branch=repository and repository.branch and one_line(repository.branch),
        worktree=repository and repository.worktree and one_line(repository.worktree),
        label=known.label if known else "",
        has_news=known.has_news if known else False,
        project_id=project_id,
    )


def renew_session(tx: Transaction) -> bool:
    """Look up the caller's session, and record this call as a sign of life.

    A read cannot write, so it returns True on the rare call that should be followed by a write.
    """
    name = _name(tx.caller)
    known = tx.session = None if name is None else _look_up(tx, name)
    if known is None and name and tx.writes:
        _sign(tx, _told_apart(tx, _as_of_now(tx, name)))
    if known is None or known.lease is None:
        return False
    session = _as_of_now(tx, known.name, known)
    silence = abs(tx.now - known.called_at)
    has_moved = _whereabouts(session) != _whereabouts(known)
    if tx.writes and (has_moved or silence > known.lease):
        session = _told_apart(tx, session)
    tx.session = session
    _sign(tx, session)
    if not tx.writes:
        return has_moved or silence > min(known.lease // 4, 60_000)
    table = table_of(Session)
    if changed := table.differing(known, session):
        table.update(tx.db, session, changed)
    return False


def stored_for(records: RecordStore, caller: Caller) -> list[Session]:
    """The caller's session, and those with news that its client names in other calls."""
    if (name := _name(caller)) is None:
        return []
    # With OR in place of the union, SQLite would read every session of `who`.
    return records.find(
        Session,
        "id IN (SELECT id FROM sessions WHERE who = ? AND name = ? "
        "UNION ALL SELECT id FROM sessions WHERE who = ? AND connection = ? AND has_news = TRUE)",
        *(caller.who, name, caller.who, name),
    )


def _look_up(tx: Transaction, name: str) -> Session | None:
    """The caller's session, which has that name. Also notes whether there is news for this call."""
    found = stored_for(tx, tx.caller)
    own = tx.session = next((each for each in found if each.name == name), None)
    other = named_elsewhere(tx) if any(each is not own for each in found) else None
    tx.with_news = [
        each.id for each in found if each.has_news and (each is own or each.id == other)
    ]
    return own


def named_elsewhere(tx: Transaction) -> int | None:
    """For a call that names no session: the one that its client names in other calls.

    There is none if the client has named several, or if it holds tasks without naming one.
    """
    caller = tx.caller
    if caller.connection or not caller.session:
        return None
    query = "SELECT id FROM sessions WHERE who = ? AND connection = ? LIMIT 2"
    rows = tx.db.rows(query, caller.who, caller.session)
    if len(rows) != 1 or (tx.session and tx.first(Task, "holder = ?", tx.session.id)):
        return None
    return rows[0][0]


def _whereabouts(session: Session) -> tuple[str | None, ...]:
    return session.client, session.process, session.connection, session.branch, session.worktree


def ensure_session(tx: Transaction) -> Session:
    """The caller's session, which is stored here if this is its first change."""
    if tx.session is None:
        name = _name(tx.caller)
        if name is None:
            name = new_handle()
            tx.caller = structs.replace(tx.caller, session=name)
            _sign(tx, _told_apart(tx, _as_of_now(tx, name)))
        tx.session = structs.replace(_as_of_now(tx, name), id=tx.new_id(Session), label=tx.label)
        table_of(Session).insert(tx.db, [tx.session])
    return tx.session


def _sign(tx: Transaction, session: Session) -> None:
    """What an agent writes in one project must not name a branch or a folder of another."""
    is_at_home = session.project_id is not None and session.project_id == tx.visible.project_id
    tx.label = session.label if is_at_home else labels.without_place(session)


def _told_apart(tx: Transaction, session: Session) -> Session:
    """Label the agents that would have the caller's name, and give the caller with its label.

    The caller needs none if all those are gone.
    """
    present, gone = _namesakes(tx, session)
    group = [session, *present, *gone]
    for place, each in enumerate(group):
        if labels.is_accurate(each):
            continue
        others = [other for other in group if other is not each and not _are_one(each, other)]
        label = labels.choose(each, others) if present or each is not session else ""
        group[place] = structs.replace(each, label=label)
        if each is not session:
            table_of(Session).update(tx.db, group[place], ["label"])
    return group[0]


def _namesakes(tx: Transaction, session: Session) -> tuple[list[Session], list[Session]]:
    """The same client's other agents that are there, and those that are gone but left work."""
    with_work = partial(
        tx.db.rows,
        "SELECT holder FROM tasks WHERE holder IS NOT NULL "
        "UNION ALL SELECT session_id FROM checklists WHERE unfinished > 0 AND touched_at > ?",
        tx.now - RECENT_MILLISECONDS,
    )
    tx.db.read_ahead(with_work)
    latest = tx.db.rows(
        "SELECT id FROM (SELECT id, called_at FROM sessions ORDER BY id DESC LIMIT ?) AS latest "
        "WHERE called_at > ?",
        *(LATEST_SESSIONS, tx.now - SILENCE_LIMIT),
    )
    working = {session_id for (session_id,) in with_work() if session_id}
    present: list[Session] = []
    gone: list[Session] = []
    for other in tx.among(Session, working | {session_id for (session_id,) in latest}):
        is_namesake = other.is_agent and (other.who, other.client) == (session.who, session.client)
        if not is_namesake or _are_one(session, other):
            continue
        if not has_lapsed(tx, other):
            present.append(other)
        elif other.id in working:
            gone.append(other)
    return present, gone


def _are_one(one: Session, other: Session) -> bool:
    """An agent that names its session in only some calls has two."""
    return one.name in (other.name, other.connection) or one.connection == other.name


def is_own(tx: Transaction, session_id: int | None) -> bool:
    return tx.session is not None and tx.session.id == session_id


def name_of(tx: Transaction, session: Session) -> str:
    """As the caller may know it: the agent may have moved to a project outside its grant."""
    if session.machine:
        return session.client
    label = session.label if _sees(tx, session.project_id) else labels.without_place(session)
    return author(session.who, session.client, session.is_agent, label)


def name_and_machine(tx: Transaction, session: Session) -> str:
    return on_machine(name_of(tx, session), session.machine)


def author_of(tx: Transaction, revision: Revision) -> str:
    """As `name_of`, since a revision that was made in one project may change another."""
    is_hidden = labels.names_a_place(revision.label) and not _sees(tx, revision.project_id)
    label = "" if is_hidden else revision.label
    return author(revision.who, revision.client, revision.agent, label)


def _sees(tx: Transaction, project_id: int | None) -> bool:
    return tx.caller.grant is None or project_id in tx.visible.projects.by_id


def has_lapsed(tx: Transaction, session: Session) -> bool:
    """Whether its agent is gone, so that others may take its claims and its checklist."""
    if session.lease is None or is_own(tx, session.id):
        return False
    if processes.has_exited(session):
        return True
    silence_limit = max(SILENCE_LIMIT, session.lease)
    unseen_for = tx.now - session.seen_at
    if unseen_for < -session.lease:  # the clock was ahead, and no heartbeat has come since
        return True
    if unseen_for <= session.lease:
        return tx.now - session.called_at > silence_limit
    # The heartbeats have stopped. If the process is still there, its machine has just woken.
    if session.seen_at - session.called_at > silence_limit:
        return True
    state = processes.process_state(session)
    if state == "suspended":
        return tx.now - session.called_at > silence_limit
    return state != "running"


def lapsed_holders(tx: Transaction) -> list[Session]:
    """The sessions whose claims have lapsed."""
    holds = "id IN (SELECT holder FROM tasks WHERE holder IS NOT NULL)"
    in_doubt = "(process IS NOT NULL OR called_at + lease < ? OR seen_at - lease > ?)"
    own = tx.session.id if tx.session else 0
    holders = tx.find(Session, f"id <> ? AND {in_doubt} AND {holds}", own, tx.now, tx.now)
    return [session for session in holders if has_lapsed(tx, session)]


class KeepAlive(Write[Result]):
    """The heartbeat of a server process, for all the sessions that it serves.

    A gap between two that is longer than the lease, or negative, is a sleep or a change of the
    clock. The last call is moved by as much, so that only waking time counts as silence.
    """

    renews_session = False

    def apply(self, tx: Transaction) -> Result:
        tx.db.run(
            "UPDATE sessions SET seen_at = ?, called_at = called_at + "
            "CASE WHEN ? - seen_at BETWEEN 0 AND lease THEN 0 ELSE ? - seen_at END "
            "WHERE process = ?",
            *(tx.now, tx.now, tx.now, tx.caller.process),
        )
        return Result()
