"""Finding what was filed lately by its text, so that another try does not file it again."""

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Decision, Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.common.caller import TODO_READ


class FiledLately(Result):
    """Ids, by text."""

    tasks: dict[str, str]
    decisions: dict[str, str]


class FindFiledLately(Command[FiledLately]):
    """In any project that the caller may see, since a review can pick any list."""

    access = needs(TODO_READ)

    texts: list[str]
    seconds: float

    def apply(self, tx: Transaction) -> FiledLately:
        since = tx.now - round(self.seconds * 1000)
        # The index of filing times is by list.
        recent = "list_id IN (SELECT id FROM lists) AND created_at >= ?"
        query = f"SELECT id FROM tasks WHERE {recent} AND text IN ({{}})"
        tasks = tx.among(Task, [row[0] for row in rows_among(tx.db, query, self.texts, since)])
        decisions = [each for each in tx.among(Decision, self.texts, "text") if each.at >= since]
        return FiledLately(
            {each.text: each.public_id for each in tasks if tx.visible.shows(each)},
            {each.text: each.public_id for each in decisions if tx.visible.shows(each)},
        )
