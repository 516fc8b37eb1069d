"""The YAML between two `---` lines at the top of a Markdown file."""

import re
from typing import Any

from duebook.common.text import one_line
from duebook.formats.reading import damaged

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n([\w-]+:.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
BRACKET_LIMIT = 100
INNERMOST_BRACKETS = re.compile(r"[\[{][^\[\]{}]*+[\]}]")


def read_yaml(text: str) -> dict[str, Any]:
    from ruamel.yaml import YAML, YAMLError  # slow to import, and few plans need it

    # Every value stays text, so 3.10 is not 3.1. The optional C parser cannot `scan`.
    reader: Any = YAML(typ="base", pure=True)
    # Deep brackets take the parser seconds, and aliases can repeat a value until memory is full.
    outer = INNERMOST_BRACKETS.sub("", text)
    if outer.count("[") + outer.count("{") > BRACKET_LIMIT:
        raise damaged(2, f"the fields have more than {BRACKET_LIMIT} brackets around others")
    try:
        if "*" in text and any(token.id == "<alias>" for token in reader.scan(text)):
            raise damaged(2, "the fields use a YAML alias", "Write the value out, or quote it.")
        return dict(reader.load(text))
    except (YAMLError, RecursionError, TypeError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = one_line(getattr(error, "problem", None) or "it is not a list of fields")
        raise damaged(2 + (mark.line if mark else 0), f"the YAML is broken ({cause})") from None
