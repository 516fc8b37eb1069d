"""Changing another program's settings file while keeping the rest of it as it is."""

import io
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from duebook.clients.commented_json import changed_to, strict_json
from duebook.common.errors import Code, Refusal
from duebook.common.files import replacing
from duebook.common.text import one_line, shorten

Document = dict[str, Any]
Dump = Callable[[Document], str]

SIZE_LIMIT = 200 * 1024 * 1024
BOM = "\ufeff"


class Unusable(Refusal):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(Code.BAD_CONFIG, f"{path} was left as it is: {cause}.")


class SettingsFile:
    """A JSON, TOML or YAML file, by its extension. `data` may be changed in place."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            if path.exists() and path.stat().st_size > SIZE_LIMIT:
                raise ValueError("it is over the limit of 200 MB")
            self._text = path.read_bytes().decode() if path.exists() else ""
            data, self._dump = _parse(path, self._text.removeprefix(BOM).replace("\r\n", "\n"))
        except Exception as error:  # each parser has errors of its own
            cause = shorten(one_line(str(getattr(error, "problem", None) or error)), 200)
            raise Unusable(path, f"it could not be read ({cause})") from error
        self.data: Document = self.expect(data, dict, "its top level")
        self._as_read = _comparable(self.data)

    def expect(self, value: Any, kind: type, what: str) -> Any:
        if not isinstance(value, kind):
            raise Unusable(self.path, f"{what} is not {'a list' if kind is list else 'a table'}")
        return value

    def table(self, key: str) -> Document:
        """The table under `key`, or else an empty one that is not attached to `data`."""
        found = self.data.get(key)
        return {} if found is None else self.expect(found, dict, key)

    def new_text(self) -> str | None:
        """The text to write, or None if `data` has not changed."""
        if _comparable(self.data) == self._as_read:
            return None
        if self._dump is None:
            raise Unusable(self.path, "it has a key twice, of which rewriting would lose one")
        # The TOML and YAML libraries can get a rare layout wrong, so read the result back.
        with suppress(Exception):
            text = self._dump(self.data)
            if _comparable(_parse(self.path, text)[0]) == _comparable(self.data):
                if "\r\n" in self._text:
                    text = text.replace("\n", "\r\n")
                return BOM + text if self._text.startswith(BOM) else text
        raise Unusable(self.path, "its layout or values could not be kept")


def serialise_for(path: Path, data: Document) -> str:
    """`data` in the format of that file."""
    _, dump = _parse(path, "")
    return cast(Dump, dump)(data)


def check_writable(path: Path) -> None:
    """Refuse a read-only file. Check all before writing any, so no client is half connected."""
    target = path.resolve()
    folder = next(filter(Path.exists, target.parents))
    if not folder.is_dir():
        raise Unusable(path, f"{folder} is not a folder")
    for each in filter(Path.exists, (target, folder)):
        # Check the mode too, since os.access lets root write anything.
        if not os.access(each, os.W_OK) or not each.stat().st_mode & 0o222:
            raise Unusable(path, f"{each} is read-only")


def write_atomically(path: Path, text: str, *, private: bool = False) -> None:
    """Replace a file in one step, keeping its link and, unless `private`, its permissions.

    A new file is always private.
    """
    try:
        path.resolve().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path, keep_mode=not private) as unfinished:
            unfinished.write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise Unusable(path, f"it could not be written ({error.strerror})") from error


def _comparable(data: Document) -> Any:
    return json.loads(json.dumps(data, default=str, skipkeys=True))


def _parse(path: Path, text: str) -> tuple[Any, Dump | None]:
    """The content, and the way to write it back if there is one."""
    return {".toml": _parse_toml, ".yaml": _parse_yaml}.get(path.suffix, _parse_json)(text)


def _parse_json(text: str) -> tuple[Any, Dump | None]:
    has_duplicate_keys = False

    def table(pairs: list[tuple[str, Any]]) -> Document:
        nonlocal has_duplicate_keys
        document = dict(pairs)
        if len(document) < len(pairs):
            has_duplicate_keys = True
        return document

    strict = strict_json(text)
    data = json.loads(strict if strict.strip() else "{}", object_pairs_hook=table)
    if has_duplicate_keys:
        return data, None
    found = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    indent = found[0] if found else "  "

    def dump(document: Document) -> str:
        if strict != text:
            return changed_to(text, document, indent)
        return json.dumps(document, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"

    return data, dump


def _parse_toml(text: str) -> tuple[Any, Dump | None]:
    import tomlkit

    return tomlkit.parse(text), cast(Any, tomlkit).dumps


def _parse_yaml(text: str) -> tuple[Any, Dump | None]:
    from ruamel.yaml import YAML

    yaml: Any = YAML()
    yaml.preserve_quotes, yaml.width = True, 1 << 20
    if re.search(r"^( *)\S.*:\n\1 +- ", text, re.MULTILINE):
        yaml.indent(sequence=4, offset=2)
    if nested := re.search(r"^\w.*:\n( +)\w", text, re.MULTILINE):
        yaml.indent(mapping=len(nested[1]))
    data = yaml.load(text)

    def dump(document: Document) -> str:
        written = io.StringIO()
        # A file of comments alone has no node that could carry them, so copy them over.
        if data is None and text.strip():
            written.write(f"{text.strip()}\n")
        yaml.dump(document, written)
        return written.getvalue()

    return ({} if data is None else data), dump
