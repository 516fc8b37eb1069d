"""Changing another program's settings file while keeping the rest of it as it is."""

import io
import json
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, shorten

Document = dict[str, Any]
Dump = Callable[[Document], str]

SIZE_LIMIT = 200 * 1024 * 1024
BOM = "\ufeff"
STRING = r'("(?:[^"\\]|\\.)*+"?)'


class Unusable(Refusal):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(Code.BAD_CONFIG, f"{path} was left as it is: {cause}.")


class SettingsFile:
    """JSON, TOML or YAML, by its name. `data` may be changed in place."""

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
        self._as_read = _plain(self.data)

    def expect(self, value: Any, kind: type, what: str) -> Any:
        if not isinstance(value, kind):
            raise Unusable(self.path, f"{what} is not {'a list' if kind is list else 'a table'}")
        return value

    def table(self, key: str) -> Document:
        """The table under `key`. It is in the file only if it was there before."""
        found = self.data.get(key)
        return {} if found is None else self.expect(found, dict, key)

    def new_text(self) -> str | None:
        """None where nothing has changed."""
        if _plain(self.data) == self._as_read:
            return None
        if self._dump is None:
            raise Unusable(self.path, "it has comments or other text that rewriting would lose")
        # The editors of TOML and YAML can slip on a rare layout.
        with suppress(Exception):
            text = self._dump(self.data)
            if _plain(_parse(self.path, text)[0]) == _plain(self.data):
                text = text.replace("\n", "\r\n") if "\r\n" in self._text else text
                return BOM * self._text.startswith(BOM) + text
        raise Unusable(self.path, "its layout or values could not be kept")


def spelt_for(path: Path, data: Document) -> str:
    """`data` in the format of that file."""
    return cast(Dump, _parse(path, "")[1])(data)


def check_writable(path: Path) -> None:
    """Asked of each file before any is written, so that no client is left half connected."""
    target = path.resolve()
    folder = next(filter(Path.exists, target.parents))
    if not folder.is_dir():
        raise Unusable(path, f"{folder} is not a folder")
    for each in filter(Path.exists, (target, folder)):
        # The mode too, since the administrator may write anything.
        if not os.access(each, os.W_OK) or not each.stat().st_mode & 0o222:
            raise Unusable(path, f"{each} is read-only")


def write_atomically(path: Path, text: str) -> None:
    """A link stays a link, and a file keeps its permissions. A new file is private."""
    target = path.resolve()
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            with draft.open("wb") as file:
                file.write(text.encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(target.stat().st_mode if target.exists() else 0o600)
            draft.replace(target)
    except OSError as error:
        raise Unusable(path, f"it could not be written ({error.strerror})") from error


def _plain(data: Document) -> Any:
    return json.loads(json.dumps(data, default=str, skipkeys=True))


def _parse(path: Path, text: str) -> tuple[Any, Dump | None]:
    """The content, and the way to write it back if there is one."""
    return {".toml": _toml, ".yaml": _yaml}.get(path.suffix, _json)(text)


def _json(text: str) -> tuple[Any, Dump | None]:
    repeats: list[bool] = []

    def table(pairs: list[tuple[str, Any]]) -> Document:
        repeats.append(len(dict(pairs)) < len(pairs))
        return dict(pairs)

    # Editors allow comments and trailing commas. Line breaks stay, for the parser's messages.
    strict = text
    for extra in (r"//.*|/\*(?s:.*?)(?:\*/|\Z)", r",(?=\s*[}\]])"):
        strict = re.sub(f"{STRING}|{extra}", lambda m: m[1] or "\n" * m[0].count("\n"), strict)
    data = json.loads((strict.strip() and strict) or "{}", object_pairs_hook=table)
    if strict != text or any(repeats):
        return data, None
    found = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    indent = found[0] if found else 2
    return (
        data,
        lambda it: json.dumps(it, indent=indent, ensure_ascii=False, allow_nan=False) + "\n",
    )


def _toml(text: str) -> tuple[Any, Dump | None]:
    import tomlkit

    return tomlkit.parse(text), cast(Any, tomlkit).dumps


def _yaml(text: str) -> tuple[Any, Dump | None]:
    from ruamel.yaml import YAML

    yaml: Any = YAML()
    yaml.preserve_quotes, yaml.width = True, 1 << 20
    if re.search(r"^( *)\S.*:\n\1 +- ", text, re.MULTILINE):
        yaml.indent(sequence=4, offset=2)
    if nested := re.search(r"^\w.*:\n( +)\w", text, re.MULTILINE):
        yaml.indent(mapping=len(nested[1]))
    data = yaml.load(text)

    def dump(document: Document) -> str:
        yaml.dump(document, written := io.StringIO())
        # A file of comments alone has no node that could carry them.
        return (f"{text.rstrip()}\n".lstrip() if data is None else "") + written.getvalue()

    return {} if data is None else data, dump
