"""The options that several commands share, such as a task's fields."""

from collections.abc import Callable
from typing import Any, get_args

import click

from duebook.book.tasks.fields import Priority
from duebook.cli.choices import complete_lists
from duebook.cli.common import json_option, project_option, session_option

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _split(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return [part.strip() for value in values for part in value.split(",") if part.strip()] or None


def repeatable(*names: str, **options: Any) -> Decorator:
    """An option that may be repeated, or given several values between commas."""
    return click.option(*names, multiple=True, callback=_split, **options)


change_options = together(session_option, project_option, json_option)
words = click.argument("words", nargs=-1, required=True, metavar="TEXT")
list_option = click.option(
    "--list", "list_name", metavar="NAME", shell_complete=complete_lists, help="The list to go to."
)
only_list = click.option(
    "--list", "list_name", metavar="NAME", shell_complete=complete_lists, help="Only this list."
)
only_tags = repeatable("--tag", "tags", metavar="TAG", help="Only tasks with all of these tags.")
step_option = click.option("--step", "group", metavar="NAME", help="The step's heading.")
task_fields = together(
    step_option,
    click.option("--due", metavar="WHEN", help="2027-05-04, friday, 'tomorrow 9:30' or +3d."),
    click.option("--priority", type=click.Choice(get_args(Priority), case_sensitive=False)),
    repeatable("--tag", "tags", metavar="TAG", help="Repeat it for several."),
    repeatable("--after", metavar="ID", help="A task to wait for. Repeat it for several."),
    click.option("--description", metavar="MARKDOWN", help="The details."),
    click.option(
        "--remind",
        "alarm_minutes_before",
        type=click.IntRange(0),
        metavar="MINUTES",
        help="Ring this long before it is due.",
    ),
    click.option("--pin/--unpin", "pinned", default=None, help="A pinned task is taken first."),
    click.option("--parent", metavar="ID", help="The task that it is a subtask of."),
    click.option("--start", metavar="WHEN", help="Put it off until then: 'next week', someday."),
    click.option("--repeat", "recurrence", metavar="RULE", help="weekly, or 'every monday'."),
    click.option("--assignee", metavar="NAME", help="A client or token, or 'me' for no agent."),
    click.option("--url", metavar="URL", help="Its issue or pull request."),
)
