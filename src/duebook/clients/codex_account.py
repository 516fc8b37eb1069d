"""Whom Codex talks to, which `--ignore-user-config` forgets along with its tools and hooks."""

import json
import tomllib
from typing import Any, cast

from duebook.clients.table import CLIENTS
from duebook.common.errors import Code, Refusal

ACCOUNT_KEYS = (
    *("model", "model_provider", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
)


def account_options() -> tuple[list[str], dict[str, str]]:
    """The options that keep the person's model, provider and login, and the variables they need."""
    config = _config()
    config |= config.get("profiles", {}).get(config.get("profile"), {})
    kept = {key: config[key] for key in ACCOUNT_KEYS if key in config}
    secrets: dict[str, str] = {}
    name = config.get("model_provider")
    if provider := config.get("model_providers", {}).get(name):
        # Other users of the machine can read a command line.
        if token := provider.pop("experimental_bearer_token", None):
            secrets[provider.setdefault("env_key", "DUEBOOK_CODEX_KEY")] = token
        for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
            variable = f"DUEBOOK_CODEX_KEY_{number}"
            provider.setdefault("env_http_headers", {})[header] = variable
            secrets[variable] = value
        kept["model_providers"] = {name: provider}
    return [f"--config={key}={_toml(value)}" for key, value in kept.items()], secrets


def _toml(value: Any) -> str:
    """A value on one line. JSON writes all but tables as TOML does."""
    if isinstance(value, dict):
        fields = cast("dict[str, Any]", value).items()
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in fields) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _config() -> dict[str, Any]:
    path = CLIENTS["codex"].file
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        message = f"Codex's {path} could not be read: {error}. Correct it."
        raise Refusal(Code.CLIENT_FAILED, message, name="Codex") from None
