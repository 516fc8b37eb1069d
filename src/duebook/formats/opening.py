"""Opening a file or folder for an import, and saying where its tasks go."""

from pathlib import Path

from duebook.book.transfer.task_import import Import
from duebook.common.errors import Code, Refusal
from duebook.common.repository import find_repository
from duebook.common.text import one_line
from duebook.formats import registry
from duebook.formats.reading import read_limited


def read_path(path: Path, format_name: str | None = None) -> Import:
    try:
        if path.is_dir():
            command = registry.read_folder(path)
        else:
            with path.open("rb") as file:
                command = registry.read_file(path.name, read_limited(file), format_name)
        command.file_name = _lasting_name(path)
    except OSError as error:
        raise unreadable(str(path), error) from None
    return command


def unreadable(name: str, error: OSError) -> Refusal:
    return Refusal(Code.BAD_FILE, f"{one_line(name)} cannot be read: {error.strerror}.", path=name)


def _lasting_name(path: Path) -> str:
    """Its full path, as the main checkout has it if it is in a worktree. A pipe has no name."""
    if not (path.is_file() or path.is_dir()):
        return ""
    path = path.resolve()
    repository = find_repository(str(path.parent))
    checkout = next((each for each in path.parents if (each / ".git").exists()), None)
    if repository and checkout:
        return str(repository.main_checkout / path.relative_to(checkout))
    return str(path)


def direct(command: Import, list_name: str | None, project: str | None) -> None:
    """Send an import to the list and the project that the caller names."""
    command.list_name = list_name
    if list_name or not command.project:
        command.project = project
    elif project and project != command.project:
        advice = "Leave out --project, or add --list to put them all in one list."
        raise Refusal(Code.BAD_ARGUMENT, f"A whole book's tasks keep their projects. {advice}")
