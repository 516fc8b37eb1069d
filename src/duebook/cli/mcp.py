"""Starting the MCP server."""

import gc
import logging
import os

import click

from duebook.cli.common import book, named_project, project_option
from duebook.mcp.lazy_models import defer_models
from duebook.settings import Settings


def prepare_to_serve() -> None:
    """Turn on logging and garbage collection. A server calls this after its imports."""
    level = logging.DEBUG if os.environ.get("DUEBOOK_DEBUG") else logging.WARNING
    logging.basicConfig(level=level, format="duebook: %(levelname)s: %(message)s")
    gc.freeze()
    gc.set_threshold(20_000)  # by default it would walk the objects of calls that still run
    gc.enable()


@click.command()
@project_option
@click.option(
    "--names",
    type=click.Choice(["duebook", "mnemosyne"]),
    default="duebook",
    help="Which names the tools are listed under. Both always work.",
)
@click.option("--client", metavar="NAME", help="What to call a client that does not name itself.")
def mcp(project: str | None, names: str, client: str | None) -> None:
    """Serve the book to one MCP client over standard input and output."""
    defer_models()
    from duebook.mcp.stdio import serve

    prepare_to_serve()
    project = project or named_project()
    settings = Settings(db=book().address, project=project, client=client)
    serve(book(), settings, mnemosyne_names=names == "mnemosyne")
