"""Sharing a project's backlog through a git remote."""

import sys
from functools import partial

import click

from duebook.cli.common import (
    book,
    caller,
    json_option,
    named_project,
    project_option,
    settings,
    show,
    show_json,
)
from duebook.common.errors import Refusal
from duebook.common.shared_branch import SYNC_BRANCH


@click.command()
@click.option("--remote", metavar="NAME|URL", help="By default the last one used, or origin.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before sharing, or removing many.")
@click.option("--dry-run", is_flag=True, help="Say what would come and go, and change nothing.")
@click.option("--off", is_flag=True, help="Stop syncing. The tasks stay, here and there.")
@project_option
@json_option
def sync(
    remote: str | None,
    yes: bool,
    dry_run: bool,
    off: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Share this project's backlog with other clones, through git.

    It merges with the remote's branch duebook/sync, and asks before the first time. After that,
    any running duebook server keeps it in step.
    """
    from duebook.sync.setup import stop_syncing, sync_project

    project = project or named_project()
    if off:
        if remote is not None or dry_run:
            raise click.UsageError("--off takes neither --remote nor --dry-run.")
        share = stop_syncing(book(), settings(), caller(), project)
        if as_json:
            return show_json({"stopped": bool(share), "remote": share and share.address})
        if share is None:
            return show(["It is not shared, so there is nothing to stop."])
        return show([f"Stopped. The tasks stay here, and on {SYNC_BRANCH} of {share.address}."])
    try:
        result = sync_project(
            book(),
            settings(),
            caller(),
            project=project,
            remote=remote,
            yes=yes,
            dry_run=dry_run,
            ask=partial(click.confirm, err=True) if sys.stdin and sys.stdin.isatty() else None,
            tell=partial(click.echo, err=True),
        )
    except Refusal as refusal:
        for sentence in refusal.details.get("merged", ()):
            click.echo(sentence, err=True)
        raise
    return show_json(result) if as_json else show(result.sentences())
