"""Cutting this machine's folders out of a program's words, before teammates or tokens read them."""

import os
import re
from pathlib import Path

BEFORE_LAST_NAME = re.compile(r"(?<![\w.@+-])~?(/[\w.@+-]+)+(?=/[\w.@+-])")


def without_folders(text: str) -> str:
    """A path keeps its last name. What only looks like one, such as a route, stays whole."""
    if (home := Path.home()).name:  # in a container, it may be the root
        text = re.sub(rf"(?<![\w.]){re.escape(str(home))}(?![\w-])", "~", text)
    return BEFORE_LAST_NAME.sub(lambda found: "…" if _is_here(found[0]) else found[0], text)


def _is_here(folders: str) -> bool:
    return folders[0] == "~" or os.access(Path(*Path(folders).parts[:2]), os.F_OK)
