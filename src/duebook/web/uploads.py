"""Taking in a whole file, and importing it. The body is the file, and the query the arguments."""

from io import BytesIO

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import Response

from duebook.book.auth import access
from duebook.book.core.command import Retryable
from duebook.book.core.planning import PlannedWrite
from duebook.book.core.transaction import Transaction
from duebook.book.transfer.import_result import OUTCOMES, PREVIEW_LIMIT, REMARKS_SHOWN, Imported
from duebook.book.transfer.task_import import Import
from duebook.common.text import join_limited
from duebook.formats import registry
from duebook.formats.reading import check_length
from duebook.identity import identity_of
from duebook.web.auth import Auth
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


async def read_upload(request: Request) -> bytes:
    check_length(int(request.headers.get("content-length", 0)))
    body = BytesIO()
    async for chunk in request.stream():
        check_length(body.tell() + len(chunk))
        body.write(chunk)
    return body.getvalue()


async def import_file(auth: Auth, request: Request) -> Response:
    caller = await auth.caller(request)
    query = request.query_params
    access.check(Import(), caller)  # before taking in a large file
    data = await read_upload(request)

    def run() -> Response:
        command = registry.read_file(query.get("name", ""), data, query.get("format"))
        command.list_name, command.dry_run = query.get("list"), "dry_run" in query
        command.may_remove_many = True  # the preview has counted them
        command.name_people(lambda: identity_of(auth.settings).name)
        if command.list_name or not command.project:  # a whole book keeps its projects
            command.project = query.get("project")
        upload = ImportUpload(command, project=command.project, request_id=query.get("request_id"))
        return json_response(auth.book.run(upload, caller))

    return await to_thread.run_sync(run)
