"""The Python door. Methods take the arguments of the MCP tools, and give typed results."""

from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duebook.backups import Backup, Backups, Restored
from duebook.book.agenda.add import AddEvents, EventsAdded
from duebook.book.agenda.calendars import CalendarInfo
from duebook.book.agenda.edit import RemoveEvents, UpdateEvents
from duebook.book.agenda.info import EventInfo, Occurrence
from duebook.book.agenda.listing import ListEvents
from duebook.book.agenda.read import GetAgenda
from duebook.book.agents.cards import AgentInfo, ListAgents
from duebook.book.agents.checklists import GetChecklist, Todo
from duebook.book.agents.write_checklist import TodosWritten, WriteChecklist
from duebook.book.book import Book
from duebook.book.calendars.commands import CalendarDetails, CalendarRemoved, EditCalendar
from duebook.book.core.command import Batch, Command, News, T
from duebook.book.core.decoding import decode
from duebook.book.history.log import ListRevisions, RevisionInfo
from duebook.book.history.undo import Undo, Undone
from duebook.book.sharing.status import GetSyncStatuses, SyncStatus
from duebook.book.tasks.changes.bulk import UpdateMany
from duebook.book.tasks.changes.update import SaveTasks, TasksChanged
from duebook.book.tasks.changes.whole_lists import UpdateListsAndSteps
from duebook.book.tasks.decisions import DecisionInfo, ListDecisions
from duebook.book.tasks.filing.add import AddTasks, Filed
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.list_info import ListInfo
from duebook.book.tasks.lists import GetLists, ListsChanged
from duebook.book.tasks.news.pending import GetNews
from duebook.book.tasks.queries.inbox import GetInbox
from duebook.book.tasks.queries.report import GetReport, Report
from duebook.book.tasks.queries.search import ListTasks
from duebook.book.tasks.work.context import Context, GetContext
from duebook.book.tasks.work.next_task import GetNextTask
from duebook.book.transfer.import_result import Imported
from duebook.calendars.accounts import forget_accounts
from duebook.calendars.listing import list_calendars
from duebook.common.caller import Caller
from duebook.common.memory import reporting_out_of_memory
from duebook.evidence import Evidence, EvidenceRequest, get_evidence
from duebook.formats.opening import direct, read_path
from duebook.identity import identity_of
from duebook.reports import make_report
from duebook.settings import Settings
from duebook.sync.exchange import SyncResult
from duebook.sync.setup import stop_syncing, sync_project

if TYPE_CHECKING:
    from duebook.calendars.setup import Synced
    from duebook.drafting.draft import Draft

Fields = Mapping[str, Any]
When = str | date | None


class OpenBook(Book):
    """A book and the one caller who uses it. A refused call raises `duebook.Refusal`."""

    def __init__(self, settings: Settings, caller: Caller, **options: Any) -> None:
        super().__init__(settings.database, language=settings.language, **options)
        self.caller = caller
        self._settings = settings

    def call(self, kind: type[Command[T]], /, **arguments: Any) -> T:
        with reporting_out_of_memory():
            return self.run(decode(kind, arguments), self.caller)

    def add(self, tasks: str | Sequence[str | Fields], **options: Any) -> Filed:
        """File tasks in order, as `backlog_add` does."""
        return self.call(AddTasks, tasks=tasks, **options)

    def tasks(self, **options: Any) -> list[TaskInfo]:
        """The open tasks in order, or those that the options of `backlog_list` pick."""
        return self.call(ListTasks, **options).tasks

    def update(self, ops: Sequence[Fields], **options: Any) -> TasksChanged:
        """Apply the operations of `backlog_update`, or `approve` and `reject`."""
        return self.call(SaveTasks, ops=ops, **options)

    def update_many(self, tasks: Sequence[str], *ops: Fields, **options: Any) -> TasksChanged:
        """Apply each operation, given without its `task`, to each task, in one revision."""
        return self.call(UpdateMany, tasks=tasks, ops=ops, **options)

    def next(self, **options: Any) -> TaskInfo | None:
        return self.call(GetNextTask, **options).task

    def inbox(self, **options: Any) -> list[TaskInfo]:
        """The questions, the work to review and the lapsed claims of every project."""
        return self.call(GetInbox, **options).tasks

    def report(self, since: When = None, *, picture: bool = False, **options: Any) -> Report:
        """What `duebook report` gives, by default for the past day."""
        command = decode(GetReport, {"since": since, **options})
        return make_report(self, command, self.caller, picture=picture)

    def context(self, task: str, **options: Any) -> Context:
        """The decisions, and the summaries and branches of the tasks that this one waited for."""
        return self.call(GetContext, task=task, **options).context

    def evidence(self, task: str, **options: Any) -> Evidence:
        """The commits and files of the work on a task, and with `diff=True` its diff."""
        return get_evidence(self, decode(EvidenceRequest, {"task": task, **options}), self.caller)

    def decisions(self, **options: Any) -> list[DecisionInfo]:
        """`update` changes them, with `remember`, `forget` and `decision.edit`."""
        return self.call(ListDecisions, **options).decisions

    def lists(self, **options: Any) -> list[ListInfo]:
        return self.call(GetLists, **options).lists

    def update_lists(self, ops: Sequence[Fields], **options: Any) -> ListsChanged:
        """Apply the operations of `backlog_categories`, and `step.rename`."""
        return self.call(UpdateListsAndSteps, ops=ops, **options)

    def add_events(self, events: Fields | Sequence[Fields], **options: Any) -> EventsAdded:
        """Put events on the agenda, as `agenda_add` does."""
        return self.call(AddEvents, events=events, **options)

    def agenda(self, start: When = None, to: When = None, **options: Any) -> list[Occurrence]:
        """Each occurrence and due task in a window, by default the seven days from today."""
        return self.call(GetAgenda, **{"from": start, "to": to, **options}).occurrences

    def events(self, start: When = None, to: When = None, **options: Any) -> list[EventInfo]:
        """Each event or series once, as `agenda_list` gives them."""
        return self.call(ListEvents, **{"from": start, "to": to, **options}).events

    def update_events(self, changes: Fields | Sequence[Fields]) -> Batch:
        """Apply the changes of `agenda_update`. Each has its own outcome."""
        return self.call(UpdateEvents, changes=changes)

    def remove_events(
        self, event_ids: str | Sequence[str], occurrence: When = None, following: bool = False
    ) -> Batch:
        """Remove events or series, one occurrence, or with `following` that one and all after."""
        return self.call(
            RemoveEvents, event_ids=event_ids, occurrence=occurrence, following=following
        )

    def calendars(self) -> list[CalendarDetails]:
        """The person's other calendars, each with its `state`."""
        return list_calendars(self, self._settings, self.caller).calendars

    def add_calendar(
        self,
        name: str,
        url: str,
        *,
        user: str | None = None,
        password: str | None = None,
        default: bool = False,
        color: str | None = None,
    ) -> "Synced":
        """Add an .ics address or a CalDAV server and fetch it, as `duebook calendars add` does."""
        from duebook.calendars.setup import add_calendar

        return add_calendar(
            self,
            self._settings,
            name,
            url,
            user,
            password,
            default,
            color=color,
            caller=self.caller,
        )

    def edit_calendar(self, calendar: str, **fields: Any) -> CalendarInfo:
        """Set its `name`, `color`, `hidden` or `default`."""
        return self.call(EditCalendar, calendar=calendar, **fields).calendar

    def remove_calendar(self, name: str) -> CalendarRemoved:
        """Nothing is deleted on its server."""
        from duebook.calendars.setup import remove_calendar

        return remove_calendar(self, self._settings, name, caller=self.caller)

    def sync_calendars(self, name: str | None = None, *, yes: bool = False) -> "list[Synced]":
        """Sync now. A calendar that fails has an `error`, and does not stop the others."""
        from duebook.calendars.setup import sync_calendars

        return sync_calendars(self, self._settings, name, confirmed=yes)

    def todo_read(self, **options: Any) -> list[Todo]:
        return self.call(GetChecklist, **options).todos

    def todo_write(self, todos: Sequence[Fields] | None = None, **options: Any) -> TodosWritten:
        return self._with_news(WriteChecklist, todos=todos, **options)

    def news(self, **options: Any) -> list[News]:
        """What others have done to this agent's tasks since it last heard."""
        return self._with_news(GetNews, **options).news

    def agents(self, **options: Any) -> list[AgentInfo]:
        """Each agent that holds a task or has an unfinished checklist."""
        return self.call(ListAgents, **options).agents

    def log(self, *, checklists: bool = True, **options: Any) -> list[RevisionInfo]:
        """The latest revisions, newest first. Without `checklists`, none that only ticks one."""
        return self.call(ListRevisions, checklists=checklists, **options).revisions

    def undo(self, revision: int | None = None, **options: Any) -> Undone:
        """A refusal names the revisions in the way in `details["later"]`, for `with_later`."""
        undone = self.call(Undo, revision=revision, **options)
        forget_accounts(self._settings, undone.calendars_removed)
        return undone

    def import_file(
        self,
        path: str | PathLike[str],
        *,
        format: str | None = None,
        list: str | None = None,
        source: str | None = None,
        project: str | None = None,
        dry_run: bool = False,
        yes: bool = False,
    ) -> Imported:
        """Import a file or folder, or merge it again, as `duebook import` does."""
        with reporting_out_of_memory():
            command = read_path(Path(path), format)
            direct(command, list, project)
            command.source, command.dry_run = source or command.source, dry_run
            command.may_remove_many = yes
            command.name_people(lambda: identity_of(self._settings).name)
            return self.run(command, self.caller)

    def sync(
        self,
        remote: str | None = None,
        *,
        project: str | None = None,
        yes: bool = False,
        dry_run: bool = False,
    ) -> SyncResult:
        """Sync once, as `duebook sync` does. The first time needs `yes`, and nothing prompts."""
        options: dict[str, Any] = {"project": project, "yes": yes, "dry_run": dry_run}
        return sync_project(self, self._settings, self.caller, remote=remote, **options)

    def stop_syncing(self, *, project: str | None = None) -> bool:
        """As `duebook sync --off`. False if the project was not shared."""
        return stop_syncing(self, self._settings, self.caller, project) is not None

    def sync_statuses(self) -> list[SyncStatus]:
        """For each shared project, when its sync last worked, and why it does not."""
        return self.call(GetSyncStatuses).statuses

    def draft(
        self,
        conversation: str | PathLike[str],
        *,
        drafter: str | None = None,
        choice: str | None = None,
    ) -> "Draft":
        """Draft tasks from text or from a `Path`, as `duebook plan` does. Nothing is filed."""
        from duebook.drafting import draft, drafters, reading, retries

        if isinstance(conversation, str):
            read = reading.read_bytes(conversation.encode(errors="replace"), choice)
        else:
            read = reading.read_path(Path(conversation), choice)
        model = drafters.model_for(drafter, self._settings)
        kept = retries.Retries(read, self._settings.home, lambda find: self.run(find, self.caller))
        return draft.draft_tasks(read, model, zone=self.zone(), retries=kept)

    def backup(self, output: str | PathLike[str] | None = None) -> Backup:
        """Back up the whole book, as `duebook backup` does."""
        return self._backups().make(None if output is None else Path(output))

    def backups(self) -> list[Backup]:
        """The backups, newest first."""
        return self._backups().all()

    def restore(self, file: str | PathLike[str]) -> Restored:
        """Replace the whole book with a backup, after saving it. This does not ask."""
        return self._backups().restore(Path(file))

    def _with_news(self, kind: type[Command[T]], /, **arguments: Any) -> T:
        with reporting_out_of_memory():
            return self.run(decode(kind, arguments), self.caller, with_news=True)

    def _backups(self) -> Backups:
        return Backups(self, self.caller, self._settings.home)
