"""A tool: a command, its flat JSON Schema, and the wording of its result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

from msgspec import Struct, structs

from duebook.book.core.command import Command, Op
from duebook.book.core.decoding import members

C = TypeVar("C", bound=Command[Any])
Schema = dict[str, Any]

JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", dict: "object"}


class Reply(Struct):
    text: str
    hint: str = ""
    """A second block, for replies whose first one is read by programs."""
    is_error: bool = False


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[C]):
    name: str
    description: str
    command: type[C]
    word: Callable[[C, Any], Reply]
    effect: Literal["reads", "adds", "changes"]
    mnemosyne_name: str | None = None
    always_load: bool = False
    prepare: Callable[[C], C] | None = None
    """Sets this door's own defaults."""
    hints: Mapping[str, str | Schema] = field(default_factory=dict[str, str | Schema])
    """By argument name, at any depth: a description, or keys for its schema."""
    unlisted: tuple[str, ...] = ()
    """Arguments that work but are not worth a model's attention, as `name` or `parent.name`."""

    def annotations(self) -> dict[str, bool]:
        """Only those that differ from the protocol's defaults."""
        effects = {"reads": {"readOnlyHint": True}, "adds": {"destructiveHint": False}}
        return {**effects.get(self.effect, {}), "openWorldHint": False}

    def schema(self) -> Schema:
        return self._object([self.command], "")

    def _object(self, kinds: list[type[Struct]], parent: str) -> Schema:
        """One object with the fields of all `kinds`: several clients cannot read `anyOf`."""
        properties: Schema = {}
        if issubclass(kinds[0], Op) and len(kinds) > 1:
            properties["op"] = {"type": "string", "enum": [k.__struct_config__.tag for k in kinds]}
        required = [{f.encode_name for f in structs.fields(k) if f.required} for k in kinds]
        always = {"op"} | required[0].intersection(*required)
        for each in (f for kind in kinds for f in structs.fields(kind)):
            name = each.encode_name
            if name not in self.unlisted and f"{parent}.{name}" not in self.unlisted:
                hint = self.hints.get(name, {})
                extra = {"description": hint} if isinstance(hint, str) else hint
                properties.setdefault(name, self._value(each.type, name) | extra)
        schema: Schema = {"type": "object", "properties": properties}
        if names := [name for name in properties if name in always]:
            schema["required"] = names
        return schema

    def _value(self, annotation: Any, name: str) -> Schema:
        options = members(annotation)
        kind = get_origin(options[0]) or options[0]
        if kind is list:
            return {"type": "array", "items": self._value(get_args(options[0])[0], name)}
        if kind is Literal:
            return {"type": "string", "enum": list(get_args(options[0]))}
        return {"type": JSON_TYPES[kind]} if kind in JSON_TYPES else self._object(options, name)
