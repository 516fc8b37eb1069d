"""The routes that take a whole file: importing it, or drafting tasks from a conversation.

The body is the file itself, and the arguments are in the query.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import cache, partial
from io import BytesIO
from pathlib import Path

from anyio import from_thread, to_thread
from msgspec import structs
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from duebook.book.auth import access
from duebook.book.auth.local_machine import (
    GetCheckout,
    may_draft_with_model,
    require_owner_to_draft,
)
from duebook.book.core.command import Retryable
from duebook.book.core.planning import PlannedWrite
from duebook.book.core.transaction import Transaction
from duebook.book.transfer.import_result import OUTCOMES, PREVIEW_LIMIT, REMARKS_SHOWN, Imported
from duebook.book.transfer.task_import import Import
from duebook.common.caller import Caller
from duebook.common.errors import Code, Refusal, describe_refusal
from duebook.common.text import join_limited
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
from duebook.formats import registry
from duebook.formats.reading import check_length
from duebook.identity import identity_of
from duebook.web.auth import Auth
from duebook.web.live import HEARTBEAT, HEARTBEAT_SECONDS, event, event_stream
from duebook.web.origin_check import json_response


class ImportUpload(Retryable[Imported], PlannedWrite[Imported]):
    """An import of any format, with a `request_id` and its remarks as the board shows them."""

    access = Import.access

    source: Import

    def writes(self) -> bool:
        return self.source.writes()

    def retry_id(self) -> str | None:
        return None if self.source.dry_run else self.request_id

    def plan(self, tx: Transaction) -> None:
        self.source.plan(tx)

    def apply(self, tx: Transaction) -> Imported:
        result = self.source.apply(tx)
        result.known_tasks = []
        result.differences = [
            each for outcome in OUTCOMES for each in result.differences_in(outcome)[:PREVIEW_LIMIT]
        ]
        result.add_remark_codes()
        result.remarks = {
            reason: [join_limited(names, REMARKS_SHOWN)] for reason, names in result.remarks.items()
        }
        return result


async def _upload(request: Request) -> bytes:
    check_length(int(request.headers.get("content-length", 0)))
    body = BytesIO()
    async for chunk in request.stream():
        check_length(body.tell() + len(chunk))
        body.write(chunk)
    return body.getvalue()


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


class Uploads:
    def __init__(self, auth: Auth) -> None:
        self._auth = auth

    def routes(self) -> list[Route]:
        return [
            Route("/api/conversations", self._conversations, methods=["POST"]),
            Route("/api/draft", self._draft, methods=["POST"]),
            Route("/api/drafters", self._drafters, methods=["POST"]),
            Route("/api/import", self._import, methods=["POST"]),
        ]

    async def _recent(self, request: Request, caller: Caller) -> list[Recent]:
        find = GetCheckout(project=request.query_params.get("project"))
        folder = (await self._auth.run(find, caller)).folder
        return await to_thread.run_sync(recent_conversations, folder) if folder else []

    async def _conversations(self, request: Request) -> Response:
        caller = await self._auth.caller(request)
        found = await self._recent(request, caller)
        zone = caller.zone or self._auth.book.zone()
        local = [
            structs.replace(recent, changed=recent.changed.astimezone(zone)) for recent in found
        ]
        return json_response({"conversations": local})

    async def _drafters(self, request: Request) -> Response:
        """Who can draft, and who is chosen. `choose` changes that."""
        require_owner_to_draft(await self._auth.caller(request))
        settings, key = self._auth.settings, request.query_params.get("choose")

        def run() -> Response:
            if key:
                remember_drafter(settings, key)
            drafters = available_drafters(settings)
            return json_response({"drafters": drafters, "chosen": chosen_drafter(settings)})

        return await to_thread.run_sync(run)

    async def _draft(self, request: Request) -> Response:
        caller = await self._auth.caller(request)
        query = request.query_params
        settings = self._auth.settings
        usual = None if may_draft_with_model(caller) else RULES
        drafter = query.get("with") or usual
        if drafter != RULES:
            require_owner_to_draft(caller)
        path, choice = query.get("path"), query.get("choice")
        if path and path not in [recent.path for recent in await self._recent(request, caller)]:
            raise Refusal(
                Code.NOT_FOUND, "That is not among the recent conversations. Pick another."
            )
        data = await _upload(request)

        def draft(progress: Progress) -> Draft | list[Drafter]:
            conversation = read_path(Path(path)) if path else read_bytes(data, choice)
            if not (drafter or chosen_drafter(settings)) and "offer" in query:
                drafters = available_drafters(settings, conversation.source)
                if len(drafters) > 1:
                    return drafters
            model, zone = model_for(drafter, settings), caller.zone or self._auth.book.zone()
            run = partial(self._auth.book.run, caller=caller)
            retries = None if caller.grant else Retries(conversation, settings.home, run)
            return draft_tasks(conversation, model, progress, zone=zone, retries=retries)

        return event_stream(_with_progress(draft))

    async def _import(self, request: Request) -> Response:
        caller = await self._auth.caller(request)
        query = request.query_params
        access.check(Import(), caller)  # before taking in a large file
        data = await _upload(request)

        def run() -> Response:
            command = registry.read_file(query.get("name", ""), data, query.get("format"))
            command.list_name, command.dry_run = query.get("list"), "dry_run" in query
            command.may_remove_many = True  # the preview has counted them
            command.name_people(lambda: identity_of(self._auth.settings).name)
            if command.list_name or not command.project:  # a whole book keeps its projects
                command.project = query.get("project")
            upload = ImportUpload(
                command, project=command.project, request_id=query.get("request_id")
            )
            return json_response(self._auth.book.run(upload, caller))

        return await to_thread.run_sync(run)
