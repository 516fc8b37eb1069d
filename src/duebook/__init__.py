"""The backlog, agenda and working memory that coding agents and their people share."""

# Every start runs this file, even the hook's, so it imports nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike

    from duebook.api import OpenBook
    from duebook.common.errors import Code, Refusal
else:

    def __getattr__(name: str) -> object:
        if name not in ("Code", "Refusal"):
            raise AttributeError(f"module 'duebook' has no attribute {name!r}")
        from duebook.common import errors

        return getattr(errors, name)


__all__ = ["Code", "Refusal", "open"]
__version__ = "0.1.0"


def open(
    db: "str | PathLike[str] | None" = None,
    *,
    project: str | None = None,
    session: str | None = None,
    client: str = "Python",
) -> "OpenBook":
    """Open the book that the command line and the agents use, or the one at `db`.

    The project is that of the working folder unless one is named. With a `session`, the caller
    is an agent of that name; without one, it is the person.
    """
    from duebook.api import OpenBook
    from duebook.settings import Settings

    settings = Settings(db=None if db is None else str(db), project=project)
    return OpenBook(settings, settings.caller(client, session))
