"""Who drafts: one of the person's clients, a model at an address, or the rules."""

import os
import re

from msgspec import Struct

from duebook.clients.files import write_atomically
from duebook.clients.headless import HEADLESS, installed_clients
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote
from duebook.drafting.draft import Model
from duebook.settings import Settings

MODEL, RULES = "model", "rules"
DRAFTERS = (*HEADLESS, MODEL, RULES)
CLIENT_PART_BYTES = 150_000
"""About 40,000 tokens, which every client's models take."""
ENDPOINT_PART_BYTES = 6000
"""A local model's context may be 4,096 tokens."""


class Drafter(Struct):
    key: str
    title: str
    service: str
    """Whom the text goes to, where that is known."""

    def destination(self) -> str:
        if self.key == RULES:
            return "nothing leaves this machine"
        if self.key == MODEL:
            return f"the text goes to {self.service}"
        if self.service:
            return f"the text goes to {self.service}, or the provider that you set in it"
        return "the text goes to the provider of the model that you chose in it"


def available_drafters(settings: Settings, source: str = "") -> list[Drafter]:
    """What can draft here. First is the client that held the conversation, and last the rules."""
    clients = [
        Drafter(key, HEADLESS[key].title, HEADLESS[key].service) for key in installed_clients()
    ]
    # An export comes from "Claude" or "ChatGPT", whose makers have seen it already.
    own = {"Claude": "Claude Code", "ChatGPT": "Codex"}.get(source, source)
    drafters = sorted(clients, key=lambda client: client.title != own)
    if url := settings.get("model_url"):
        host = re.sub(r"^.*?//(?:[^/]*@)?|[/?#].*", "", url.strip())
        drafters.append(Drafter(MODEL, settings.get("model") or host, host))
    return [*drafters, Drafter(RULES, "Rules", "")]


def chosen_drafter(settings: Settings) -> str | None:
    """The person's standing choice, if they have made one. To name an endpoint is one."""
    chosen = settings.fresh().get("drafter")  # another process may have changed it
    if chosen and chosen not in DRAFTERS:
        raise Refusal(Code.BAD_SETTING, f"DUEBOOK_DRAFTER is {_one_of(chosen)}")
    # An endpoint named for one shell or project may be there to keep its text from a client.
    if chosen in HEADLESS and os.getenv("DUEBOOK_MODEL_URL") and not os.getenv("DUEBOOK_DRAFTER"):
        return MODEL
    return chosen or (MODEL if settings.get("model_url") else None)


def remember_drafter(settings: Settings, key: str) -> None:
    import tomlkit

    _check(key)
    settings.fresh().get("")  # a file that cannot be read is refused, and not replaced
    path = settings.home / "config.toml"
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    document[next((name for name in document if name.lower() == "drafter"), "drafter")] = key
    write_atomically(path, document.as_string())


def model_for(key: str | None, settings: Settings) -> Model | None:
    """The model behind a drafter, or behind the standing choice. The rules have none."""
    key = key or chosen_drafter(settings) or RULES
    _check(key)
    if key == RULES:
        return None
    seconds = _number_setting(settings, "model_timeout", 300, minimum=1)
    default = ENDPOINT_PART_BYTES if key == MODEL else CLIENT_PART_BYTES
    part_bytes = _number_setting(settings, "model_part", default, minimum=500)
    if key == MODEL:
        from duebook.drafting.endpoint import Endpoint  # the HTTP client is slow to import

        return Endpoint(settings, seconds, part_bytes)
    from duebook.drafting.plain_clients import PLAIN_CLIENTS

    return PLAIN_CLIENTS[key](HEADLESS[key], seconds, part_bytes)


def _check(key: str) -> None:
    if key not in DRAFTERS:
        raise Refusal(Code.BAD_ARGUMENT, f"The drafter is {_one_of(key)}")


def _one_of(given: str) -> str:
    return f"one of {', '.join(DRAFTERS)}, not {quote(given)}."


def _number_setting(settings: Settings, name: str, default: int, minimum: int) -> int:
    given = settings.get(name) or str(default)
    if not re.fullmatch(r"[0-9]{1,8}", given) or int(given) < minimum:
        raise Refusal(
            Code.BAD_SETTING,
            f"DUEBOOK_{name.upper()} is a whole number from {minimum}, not {quote(given)}.",
        )
    return int(given)
