"""The news that the caller has yet to hear. Whichever call takes it first has it alone."""

from duebook.book.core import sessions
from duebook.book.core.command import ANYONE, Command, News, Result
from duebook.book.core.records import Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.news.describing import Pending, describe_news
from duebook.book.tasks.news.recording import Concern, add_news

OF_SESSION = "FROM news WHERE session_id = ?"


class GetNews(Command[Result]):
    """A call that does nothing, for the news that comes with any."""

    access = ANYONE

    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def apply(self, tx: Transaction) -> Result:
        return Result()


def _pending(tx: Transaction, session_id: int, where: str, *parameters: object) -> list[Pending]:
    query = f"SELECT task_id, revision, took_items {OF_SESSION} AND {where} ORDER BY revision"
    return [Pending(*row) for row in tx.db.rows(query, session_id, *parameters)]


def take_news(tx: Transaction, digest: str, *, again: bool) -> list[News]:
    """Give the caller's news, and forget it.

    The news in the reply to a request with a `digest` is kept until there is more. That reply was
    lost if the request is sent `again`, so it is told again.
    """
    listeners = list(tx.with_news)
    if again and tx.session:
        listeners.append(tx.session.id)
    if again and (other := sessions.named_elsewhere(tx)):
        listeners.append(other)
    news: list[News] = []
    for session_id in dict.fromkeys(listeners):
        repeated = digest if again else ""
        pending = _pending(tx, session_id, "(told_in IS NULL OR told_in = ?)", repeated)
        if not pending and session_id not in tx.with_news:
            continue
        news += describe_news(tx, session_id, pending)
        tx.db.run(f"DELETE {OF_SESSION} AND told_in <> ?", session_id, repeated)
        if digest:
            tx.db.run("UPDATE news SET told_in = ? WHERE session_id = ?", digest, session_id)
        else:
            tx.db.run(f"DELETE {OF_SESSION}", session_id)
        tx.db.run("UPDATE sessions SET has_news = FALSE WHERE id = ?", session_id)
    return news


def has_unheard_change(tx: Transaction, task: Task) -> bool:
    """Whether someone has changed a task in a way that the caller should know before it ends."""
    if not (tx.session and tx.session.has_news):
        return False
    pending = _pending(tx, tx.session.id, "task_id = ? AND told_in IS NULL", task.id)
    return any(not each.minor for each in describe_news(tx, tx.session.id, pending))


def inherit_news(tx: Transaction, other: Session) -> None:
    """Make what a session had yet to hear the caller's, which goes on with its work."""
    if not other.has_news:
        return
    own = sessions.ensure_session(tx).id
    tx.db.run(
        "INSERT INTO news (session_id, task_id, revision, took_items) "
        f"SELECT ?, task_id, revision, took_items {OF_SESSION} AND told_in IS NULL "
        "ON CONFLICT DO NOTHING",
        *(own, other.id),
    )
    tx.db.run("UPDATE sessions SET has_news = TRUE WHERE id = ?", own)
    tx.with_news = [*tx.with_news, own]


def concerns_at_stake(tx: Transaction) -> list[Concern]:
    """Each agent with each task that it holds, or has news of."""
    rows = tx.db.rows(
        "SELECT holder, id FROM tasks WHERE holder IN "
        "(SELECT id FROM sessions WHERE lease IS NOT NULL AND machine IS NULL) "
        "AND holder IS NOT NULL "
        "UNION SELECT session_id, task_id FROM news WHERE told_in IS NULL"
    )
    return [Concern(*row) for row in rows]


def start_afresh(tx: Transaction, revision: int, concerns: set[Concern]) -> None:
    """After a restore, which is the one news there is, for these and for those who hold a task."""
    tx.db.run("DELETE FROM news")
    add_news(tx, revision, concerns.union(concerns_at_stake(tx)))
