"""Turning loose JSON into typed commands: forgiving about form, strict about names."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

import msgspec
from msgspec import Struct, UnsetType, structs

from duebook.book.core.command import BATCH_LIMIT, Op, UnreadableOp, check_size
from duebook.book.core.limits import TOO_DEEP, check_argument, check_request
from duebook.book.core.placeholders import Padding, is_blank, without_padding
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

S = TypeVar("S", bound=Struct)
OnPadding = Callable[[Struct, Padding], Struct]
"""Is told what was taken out of each object, and gives what is to stand for that object."""

MOST_DECODED = 5 * BATCH_LIMIT
"""A longer batch is refused unread. The command refuses a shorter one in its own words."""
LARGEST_NUMBER = 2**31 - 1
ARRAYS = (list, tuple, set)
TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number"}


class Place(Struct, gc=False):
    """Where a value stands in a request."""

    on_padding: OnPadding | None
    depth: int = 0
    outer: "Place | None" = None
    step: str | int = ""
    """Its name or index in `outer`."""

    def inside(self, step: str | int) -> "Place":
        return Place(self.on_padding, self.depth + 1, self, step)

    @property
    def path(self) -> str:
        if self.outer is None:
            return ""
        step = f"[{self.step}]" if isinstance(self.step, int) else f".{self.step}"
        return f"{self.outer.path}{step}".lstrip(".")


Reader = Callable[[Any, Place], Any]


def decode(kind: type[S], arguments: Any, on_padding: OnPadding | None = None) -> S:
    """Build `kind` from arguments as clients really send them.

    With `on_padding` they come from a model, and placeholders count as not given.
    """
    check_request(arguments)
    try:
        return _struct_reader(kind)(arguments, Place(on_padding))
    except Refusal as refusal:
        example = getattr(kind, "example", "{}")
        hint = "" if example == "{}" else f" A valid call: {example}"
        raise Refusal(refusal.code, f"{refusal}{hint}", **refusal.details) from None


def members(annotation: Any) -> list[Any]:
    """The types that an annotation allows, without None and UNSET."""
    is_union = get_origin(annotation) in (Union, UnionType)
    options = get_args(annotation) if is_union else [annotation]
    return [option for option in options if option not in (NoneType, UnsetType)]


def _wrong(where: Place, wanted: str, value: Any) -> Refusal:
    name = where.path or "The arguments"
    return Refusal(Code.BAD_ARGUMENT, f"{name} must be {wanted}, not {quote(value, 40)}.")


def _parsed(value: Any, where: Place) -> Any:
    """Several clients send arrays and objects as JSON inside a string."""
    try:
        parsed = msgspec.json.decode(value)
    except RecursionError:
        raise Refusal(Code.BAD_ARGUMENT, TOO_DEEP) from None
    except ValueError as error:
        raise Refusal(
            Code.BAD_ARGUMENT, f"{where.path} is a string that does not parse as JSON ({error})."
        ) from None
    check_request(parsed, where.depth)
    return parsed


def _reader(annotation: Any) -> Reader:
    options = members(annotation)
    kind, origin = options[0], get_origin(options[0])
    if kind is Any:
        return lambda value, _: value
    if kind is str:
        return _read_text
    if origin is list:
        return _list_reader(get_args(kind)[0])
    if origin is dict:
        return _mapping_reader(get_args(kind)[1])
    if origin is Literal:
        return _choice_reader(get_args(kind))
    if issubclass(kind, Op) and len(options) > 1:
        return _op_reader(options)
    if issubclass(kind, Struct):
        return _struct_reader(kind)
    return _scalar_reader(kind)


def _read_text(value: Any, where: Place) -> str:
    if type(value) is str:
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool) or not isinstance(value, str | int | float | PurePath):
        raise _wrong(where, "text", value)
    return str(value)


def _read_object(value: Any, where: Place) -> dict[str, Any]:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = _parsed(value, where)
    if not isinstance(value, dict):
        raise _wrong(where, "an object", value)
    return cast("dict[str, Any]", value)


def _mapping_reader(annotation: Any) -> Reader:
    if get_origin(annotation) is not dict:
        return _read_object

    def read(value: Any, where: Place) -> dict[str, Any]:
        items = _read_object(value, where).items()
        return {str(key): _read_object(item, where.inside(key)) for key, item in items}

    return read


def _scalar_reader(kind: Any) -> Reader:
    def read(value: Any, where: Place) -> Any:
        try:
            result: Any = msgspec.convert(value, kind, strict=False)
        except ValueError:
            raise _wrong(where, TYPE_NAMES.get(kind, f"a {kind.__name__}"), value) from None
        if kind is int and not 0 <= result <= LARGEST_NUMBER:
            raise _wrong(where, f"from 0 to {LARGEST_NUMBER:,}", value)
        return result

    return read


def _choice_reader(choices: tuple[str, ...]) -> Reader:
    def read(value: Any, where: Place) -> str:
        if (choice := str(value).strip().lower()) not in choices:
            raise _wrong(where, f"one of {', '.join(choices)}", value)
        return choice

    return read


def _list_reader(annotation: Any) -> Reader:
    read_item = _reader(annotation)

    def read(value: Any, where: Place) -> list[Any]:
        # "[WIP] Fix the login" is one title, not a broken array.
        if isinstance(value, str) and re.match(r"""\s*\[\s*+(["'{\[]|[\d,\s]*\]\s*$|$)""", value):
            value = _parsed(value, where)
        items = cast("list[Any]", value) if isinstance(value, ARRAYS) else [value]
        if annotation is not str and len(items) > MOST_DECODED:
            check_size(items, where.path)
        if annotation is str and where.on_padding:
            items = [item for item in items if not is_blank(item)]
        return [read_item(item, where.inside(n)) for n, item in enumerate(items)]

    return read


def _op_reader(kinds: list[type[Op]]) -> Reader:
    of_any_op = frozenset(name for kind in kinds for name in kind.__struct_encode_fields__)
    readers = {str(kind.__struct_config__.tag): _struct_reader(kind, of_any_op) for kind in kinds}

    def read(value: Any, where: Place) -> Op:
        name = "op"
        try:
            if isinstance(value, Op):
                return value
            fields = dict(_read_object(value, where))
            given = str(fields.pop("op", "")).strip().lower()
            if given not in readers:
                raise Refusal(
                    Code.BAD_OP, f"op is one of {', '.join(readers)}, not {quote(given)}."
                )
            name = given
            return readers[name](fields, Place(where.on_padding, where.depth))
        except Refusal as refusal:
            return UnreadableOp(name, refusal.code, str(refusal))

    return read


@cache
def _struct_reader(kind: type[Struct], of_other_ops: frozenset[str] = frozenset()) -> Reader:
    fields = {field.encode_name: field for field in structs.fields(kind)}
    readers = {name: _reader(field.type) for name, field in fields.items()}
    aliases: dict[str, str] = getattr(kind, "aliases", {})
    shorthand: str | None = getattr(kind, "shorthand", None)
    required = [name for name, field in fields.items() if field.required]
    by_any_name = fields | {alias: fields[name] for alias, name in aliases.items()}

    def read(value: Any, where: Place) -> Struct:
        if isinstance(value, kind):
            return value
        if shorthand and isinstance(value, str):
            value = {shorthand: value}
        given = _read_object(value, where)
        if not where.on_padding:
            return build(given, where)
        meant, padding = without_padding(kind, by_any_name, of_other_ops, given)
        return where.on_padding(build(meant, where), padding)

    def build(given: dict[str, Any], where: Place) -> Struct:
        found: dict[str, Any] = {}
        for key, item in given.items():
            name = aliases.get(key, key)
            if name not in fields:
                raise _unknown(key, where, list(fields))
            field = fields[name]
            check_argument(name, item)
            if item is not None:
                found[field.name] = readers[name](item, where.inside(key))
            elif field.default is msgspec.UNSET:  # in an edit, null clears; elsewhere it is absence
                found[field.name] = None
        for name in required:
            if fields[name].name not in found:
                raise Refusal(Code.BAD_ARGUMENT, f"{where.inside(name).path} is missing.")
        return kind(**found)

    return read


def _unknown(key: object, where: Place, names: list[str]) -> Refusal:
    from difflib import get_close_matches

    close = get_close_matches(str(key)[:100].lower(), names, 1)
    guess = f' Did you mean "{close[0]}"?' if close else ""
    place = f" in {where.path}" if where.path else ""
    return Refusal(
        Code.BAD_ARGUMENT,
        f"Unknown argument {quote(key, 40)}{place}.{guess} It takes: {', '.join(names)}.",
    )
