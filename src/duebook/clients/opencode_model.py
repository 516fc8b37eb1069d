"""The model that the person last picked in opencode."""

import json
import os
from contextlib import suppress
from pathlib import Path

from duebook.clients.headless import HEADLESS
from duebook.common.errors import Code, Refusal


def latest_model() -> str:
    """Given no model, opencode sends the text to a free one that the person never chose."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    with suppress(OSError, ValueError, LookupError):
        latest = json.loads((state / "opencode/model.json").read_bytes())["recent"][0]
        return f"{latest['providerID']}/{latest['modelID']}"
    client = HEADLESS["opencode"]
    raise Refusal(
        Code.CLIENT_SIGNED_OUT,
        f"opencode has no model. Sign in with: {client.sign_in}, and pick a model.",
        name=client.title,
    )
