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
    page: dict[str, Any] = {}
    """What the page in the chat is to show."""


def _required_by_all(kinds: list[type[Struct]]) -> set[str]:
    required = [
        {member.encode_name for member in structs.fields(kind) if member.required} for kind in kinds
    ]
    return required[0].intersection(*required)


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[C]):
    name: str
    description: str
    command: type[C]
    word: Callable[[C, Any], Reply]
    """Turns the command and its result into the reply."""
    effect: Literal["reads", "adds", "changes"]
    mnemosyne_name: str | None = None
    always_load: bool = False
    page: str | None = None
    """The address of the page that shows its result."""
    prepare: Callable[[C], C] | None = None
    """Sets this door's own defaults."""
    hints: Mapping[str, str | Schema] = field(default_factory=dict[str, str | Schema])
    """By argument name, at any depth: a description, or keys for its schema."""
    unlisted: tuple[str, ...] = ()
    """Arguments that work but are not worth a model's attention, as `name` or `parent.name`."""

    def annotations(self) -> dict[str, bool]:
        """The tool's annotations, without those that match the protocol's defaults."""
        effects = {"reads": {"readOnlyHint": True}, "adds": {"destructiveHint": False}}
        return {**effects.get(self.effect, {}), "openWorldHint": False}

    def schema(self) -> Schema:
        return self._object_schema([self.command], "")

    def _object_schema(self, kinds: list[type[Struct]], parent: str) -> Schema:
        """One object with the fields of all `kinds`: several clients cannot read `anyOf`."""
        properties: Schema = {}
        if issubclass(kinds[0], Op) and len(kinds) > 1:
            tags = [kind.__struct_config__.tag for kind in kinds]
            properties["op"] = {"type": "string", "enum": tags}
        always_required = {"op"} | _required_by_all(kinds)
        for kind in kinds:
            for member in structs.fields(kind):
                name = member.encode_name
                if name in self.unlisted or f"{parent}.{name}" in self.unlisted:
                    continue
                hint = self.hints.get(name, {})
                extra = {"description": hint} if isinstance(hint, str) else hint
                properties.setdefault(name, self._value_schema(member.type, name) | extra)
        schema: Schema = {"type": "object", "properties": properties}
        if names := [name for name in properties if name in always_required]:
            schema["required"] = names
        return schema

    def _value_schema(self, annotation: Any, name: str) -> Schema:
        options = members(annotation)
        kind = get_origin(options[0]) or options[0]
        if kind is list:
            return {"type": "array", "items": self._value_schema(get_args(options[0])[0], name)}
        if kind is Literal:
            return {"type": "string", "enum": list(get_args(options[0]))}
        if kind in JSON_TYPES:
            return {"type": JSON_TYPES[kind]}
        return self._object_schema(options, name)
