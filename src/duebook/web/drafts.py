"""The routes that draft tasks from a conversation, which is uploaded or on this machine."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import cache, partial
from pathlib import Path

from anyio import from_thread, to_thread
from msgspec import structs
from starlette.requests import Request
from starlette.responses import Response

from duebook.book.auth.local_machine import (
    GetCheckout,
    may_draft_with_model,
    require_owner_to_draft,
)
from duebook.common.caller import Caller
from duebook.common.errors import Code, Refusal, describe_refusal
from duebook.drafting.draft import Draft, Progress, draft_tasks
from duebook.drafting.drafters import (
    RULES,
    Drafter,
    available_drafters,
    chosen_drafter,
    model_for,
    remember_drafter,
)
from duebook.drafting.reading import read_bytes, read_path
from duebook.drafting.recent import Recent, recent_conversations
from duebook.drafting.retries import Retries
from duebook.web.auth import Auth
from duebook.web.live import HEARTBEAT, HEARTBEAT_SECONDS, event, event_stream
from duebook.web.origin_check import json_response
from duebook.web.uploads import read_upload


async def _with_progress(
    draft: Callable[[Progress], Draft | list[Drafter]],
) -> AsyncIterator[bytes]:
    """Any `progress` events, then `drafted`, `refused`, or a choice: `titles` or `drafters`."""
    pending_events: asyncio.Queue[bytes] = asyncio.Queue()
    is_wanted = True

    @cache  # each part is announced once
    def announce(part: int, parts: int) -> None:
        from_thread.run_sync(
            pending_events.put_nowait, event("progress", {"part": part, "parts": parts})
        )

    def progress(part: int, parts: int) -> None:
        if not is_wanted:
            raise Refusal(Code.CANCELLED, "The draft was cancelled.")
        announce(part, parts)

    def outcome() -> bytes:
        try:
            result = draft(progress)
            return event("drafted" if isinstance(result, Draft) else "drafters", result)
        except Refusal as refusal:
            if refusal.code == Code.WHICH_CONVERSATION:
                return event("titles", refusal.details["titles"])
            return event("refused", describe_refusal(refusal))

    job = asyncio.create_task(to_thread.run_sync(outcome))
    job.add_done_callback(lambda _: pending_events.put_nowait(b""))
    try:
        while not job.done():
            try:
                yield await asyncio.wait_for(pending_events.get(), HEARTBEAT_SECONDS)
            except TimeoutError:
                yield HEARTBEAT
        yield job.result()
    finally:
        is_wanted = False


async def _recent(auth: Auth, request: Request, caller: Caller) -> list[Recent]:
    find = GetCheckout(project=request.query_params.get("project"))
    folder = (await auth.run(find, caller)).folder
    return await to_thread.run_sync(recent_conversations, folder) if folder else []


async def _conversations(auth: Auth, request: Request) -> Response:
    caller = await auth.caller(request)
    found = await _recent(auth, request, caller)
    zone = caller.zone or auth.book.zone()
    local = [structs.replace(recent, changed=recent.changed.astimezone(zone)) for recent in found]
    return json_response({"conversations": local})


async def _drafters(auth: Auth, request: Request) -> Response:
    """Who can draft, and who is chosen. `choose` changes that."""
    require_owner_to_draft(await auth.caller(request))
    settings, key = auth.settings, request.query_params.get("choose")

    def run() -> Response:
        if key:
            remember_drafter(settings, key)
        drafters = available_drafters(settings)
        return json_response({"drafters": drafters, "chosen": chosen_drafter(settings)})

    return await to_thread.run_sync(run)


async def _draft(auth: Auth, request: Request) -> Response:
    caller = await auth.caller(request)
    query = request.query_params
    settings = auth.settings
    usual = None if may_draft_with_model(caller) else RULES
    drafter = query.get("with") or usual
    if drafter != RULES:
        require_owner_to_draft(caller)
    path, choice = query.get("path"), query.get("choice")
    if path and path not in [recent.path for recent in await _recent(auth, request, caller)]:
        raise Refusal(Code.NOT_FOUND, "That is not among the recent conversations. Pick another.")
    data = await read_upload(request)

    def draft(progress: Progress) -> Draft | list[Drafter]:
        conversation = read_path(Path(path)) if path else read_bytes(data, choice)
        if not (drafter or chosen_drafter(settings)) and "offer" in query:
            drafters = available_drafters(settings, conversation.source)
            if len(drafters) > 1:
                return drafters
        model, zone = model_for(drafter, settings), caller.zone or auth.book.zone()
        run = partial(auth.book.run, caller=caller)
        retries = None if caller.grant else Retries(conversation, settings.home, run)
        return draft_tasks(conversation, model, progress, zone=zone, retries=retries)

    return event_stream(_with_progress(draft))


ROUTES = {"/api/conversations": _conversations, "/api/draft": _draft, "/api/drafters": _drafters}
