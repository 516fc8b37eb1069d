"""The `duebook` command: its table of subcommands, and the one place that reports errors."""

import io
import os
import sys
from importlib import import_module

import click

from duebook import __version__
from duebook.common.errors import Refusal
from duebook.common.memory import reporting_out_of_memory
from duebook.common.text import one_line

GROUPS = {
    "Every day": {
        "add": "add",
        "list": "list_tasks",
        "show": "show",
        "done": "edit_tasks",
        "open": "serving",
        "agenda": "agenda",
        "undo": "history",
    },
    "With agents": {
        "connect": "connect",
        "work": "work",
        "inbox": "inbox",
        "answer": "edit_tasks",
        "approve": "edit_tasks",
        "reject": "edit_tasks",
        "report": "report",
        "decisions": "decisions",
        "agents": "agents",
        "checklists": "agents",
        "log": "history",
    },
    "Changing tasks": {
        "edit": "edit_tasks",
        "move": "edit_tasks",
        "note": "edit_tasks",
        "reopen": "edit_tasks",
        "remove": "edit_tasks",
        "restore": "edit_tasks",
        "lists": "lists",
        "projects": "lists",
    },
    "Taking work": {
        "next": "next_task",
        "claim": "edit_tasks",
        "ask": "edit_tasks",
        "release": "edit_tasks",
    },
    "In and out": {
        "plan": "plan",
        "import": "import_export",
        "export": "import_export",
        "backup": "backup",
        "calendars": "calendars",
        "sync": "sync",
    },
    "Setting up": {
        "serve": "serving",
        "mcp": "mcp",
        "prime": "prime",
        "hook": "hook",
        "doctor": "doctor",
        "apps": "apps",
        "tokens": "tokens",
        "completion": "completion",
    },
}
"""Under each heading of the help page, its commands and the modules that have them."""
COMMANDS = {name: module for group in GROUPS.values() for name, module in group.items()}


class LazyCommands(click.Group):
    """Imports a command's module only when that command is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(import_module(f"duebook.cli.{COMMANDS[cmd_name]}")).values()
        commands = (member for member in members if isinstance(member, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, names in GROUPS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            room = formatter.width - width - 6
            rows = [(f"{each.name:{width}}", each.get_short_help_str(room)) for each in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=list(COMMANDS), ctx=ctx)
        return super().resolve_command(ctx, args)


@click.group(
    "duebook",
    cls=LazyCommands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--db", metavar="FILE|URL", help="The book: a file or a postgresql:// address.")
@click.option("--project", metavar="NAME", help="A project's name or folder, or 'none'.")
@click.option("--json", "as_json", is_flag=True, help="With no command, print JSON.")
@click.version_option(__version__, message="duebook %(version)s")
@click.pass_context
def duebook(context: click.Context, db: str | None, project: str | None, as_json: bool) -> None:
    """The backlog, agenda and working memory that coding agents and their people share.

    With no command, shows what needs you, today, what is overdue, and the open tasks.
    """
    if context.invoked_subcommand is None:
        from duebook.cli.today import show_today

        show_today(as_json)
    elif as_json:
        raise click.UsageError("Put --json after the command, not before it.")


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        with reporting_out_of_memory():
            duebook(prog_name="duebook")
    except Refusal as refusal:
        message = str(refusal).replace("call again with create_list: true", "add --create-list")
        sys.exit(message)
    except Exception as error:
        if os.environ.get("DUEBOOK_DEBUG"):
            raise
        sys.exit(f"duebook failed: {one_line(repr(error))}. Set DUEBOOK_DEBUG=1 for details.")
