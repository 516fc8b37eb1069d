"""A batch as the board sends it: with a `request_id`, since its replies can be lost."""

from duebook.book.agenda.edit import UpdateAgenda


class SaveEvents(UpdateAgenda, kw_only=True):
    request_id: str | None = None

    def retry_id(self) -> str | None:
        return self.request_id
