"""Cutting what the SDK's models cost at a server's start."""

import os


def defer_models() -> None:
    """Call this before the SDK is imported, and only in a process that is duebook's own.

    The SDK defines over 500 pydantic models, and a server uses a few dozen. With these two of
    pydantic's settings, each is built when it is first used, and no plugin is looked for.
    """
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
