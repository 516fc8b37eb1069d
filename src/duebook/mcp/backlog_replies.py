"""What the backlog tools say."""

from collections.abc import Iterator

from duebook.book.tasks.changes.update import TasksChanged, UpdateTasks
from duebook.book.tasks.detail_words import details_of
from duebook.book.tasks.fields import THE_PERSON
from duebook.book.tasks.filing.add import AddTasks, Filed
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.list_info import ListInfo
from duebook.book.tasks.lists import ListsChanged, UpdateLists
from duebook.book.tasks.queries.search import ListTasks, Page
from duebook.book.tasks.work.next_task import GetNextTask, Next
from duebook.common.dates import from_iso, with_weekday
from duebook.common.text import join_limited, one_line, plural, quote
from duebook.mcp.context_replies import decisions_in_full, what_happened, word_context
from duebook.mcp.tool import Reply
from duebook.mcp.wording import PAGE_BYTES, size, take_within_bytes, where, word_batch

WRAP_AT = 1500
HOW_TO_SEE = "The user sees them with `duebook open` or `duebook list`."
WITH_THE_PERSON = {"question": "question for the person", "review": "in review"}


def word_filed(_: AddTasks, filed: Filed, how_to_see: str = HOW_TO_SEE) -> Reply:
    ids = filed.ids
    created = " (list created)" if filed.created else ""
    sentences = [
        f"Filed {plural(len(ids), 'task')} into {quote(filed.list_name, 200)}{created}. "
        "They appear in the To-do widget in the order given, under their steps.",
        how_to_see,
        f"Ids: {ids[0]}-{ids[-1]}." if len(ids) > 1 else f"Ids: {ids[0]}.",
        _whose_list(filed),
        *filed.remarks(),
    ]
    if filed.blank:
        sentences.append(f"{plural(filed.blank, 'line')} had no text.")
    if filed.cut:
        sentences.append(
            f"The text or step of {join_limited(filed.cut)} was too long and was cut; "
            "it is whole in the description."
        )
    return Reply(" ".join(sentences))


def _whose_list(filed: Filed) -> str:
    if filed.list_project:
        return where(filed.list_project)
    return f"They are in the person's own lists{'' if filed.project else ' (no project)'}."


def task_row(task: TaskInfo) -> str:
    facts = "; ".join(filter(None, [task.other_id(), *_facts(task)]))
    return f"[{task.id}] {task.text} ({facts})" if facts else f"[{task.id}] {task.text}"


def _holds_back(task: TaskInfo) -> Iterator[str]:
    """Why it is not ready. A row that names no state is."""
    if task.done:
        yield "done"
    if task.archived:
        yield f"archived: {quote(task.archive_reason, 60)}" if task.archive_reason else "archived"
    if task.state in WITH_THE_PERSON:
        yield WITH_THE_PERSON[task.state]
    if task.state == "later":
        yield task.start_in_words()


def _facts(task: TaskInfo) -> Iterator[str]:
    """Only what is set."""
    if task.state != "ready":
        yield from _holds_back(task)
    if task.assignee:
        yield f"for {'the person' if task.assignee == THE_PERSON else task.assignee}"
    if task.pinned:
        yield "pinned"
    if task.priority:
        yield f"{task.priority} priority"
    yield from task.family_facts()
    if task.waiting_on and (awaited := task.awaited_outside()):
        yield f"after {join_limited(awaited, 10)}"
    elif task.state == "waiting":
        yield "waiting"
    if task.due:
        yield f"{'overdue, ' if task.overdue else ''}due {with_weekday(from_iso(task.due))}"
    if task.repeats:
        yield task.repeats
    if task.alarm_minutes_before is not None:
        yield f"reminder {task.alarm_minutes_before} min before"
    if task.claimed_by:
        yield task.claim_in_words()
    if task.tags:
        yield f"tags {join_limited(task.tags, 10)}"


def _rows_under_headings(page: Page) -> Iterator[str]:
    lists = {each.key: each for each in page.lists}
    key = group = None
    for task in page.tasks:
        heading = ""
        if task.list_key != key:
            key, group = task.list_key, None
            heading = f"List {_list_with_counts(lists[key])}:\n"
        if task.group != group:
            group = task.group
            heading += f"Step: {group}\n" if group else "No step:\n"
        yield "\n".join([heading + task_row(task), *what_happened(task)])


def _list_with_counts(each: ListInfo) -> str:
    return f"{quote(each.heading, 200)} ({each.counts_in_words()})"


def _quoted_lines(text: str) -> Iterator[str]:
    """Stored text behind a bar, so that none of its lines can pass for a row."""
    for line in text.split("\n"):
        for start in range(0, len(line) or 1, WRAP_AT):
            yield f"  | {line[start : start + WRAP_AT]}"


def _in_full(task: TaskInfo) -> Iterator[str]:
    yield task_row(task)
    step = f", step {quote(task.group)}" if task.group else ""
    yield f"  In {quote(task.list_name, 200)}{step}."
    for words, address in details_of(task, most_found=10):
        yield f"  {words}: {address}" if address else f"  {words}."
    if task.description:
        yield from _quoted_lines(task.description)
    for heading, text in task.passages(with_weekday):
        yield f"  {heading}:" if text else f"  {heading}."
        yield from _quoted_lines(text) if text else ()
    if task.checklist:
        yield "  Checklist:"
    for item in task.checklist:
        yield from _quoted_lines(one_line(f"{item['id']}. {item['content']} ({item['status']})"))


def word_page(command: ListTasks, page: Page) -> Reply:
    if command.ids:
        lines = [line for task in page.tasks for line in _in_full(task)]
        lines += decisions_in_full(page.decisions)
        shown = take_within_bytes(lines[command.offset :], PAGE_BYTES - 300)
        rest = _paging_hint(command.offset, len(shown), len(lines), "lines")
        return Reply("\n".join(filter(None, [where(page.project), *shown, rest])))
    head = where(page.project) if page.project else "No project: this is the whole book."
    head += f"\n{page.invitation}" if page.invitation else ""
    rows = list(_rows_under_headings(page))
    tail = _other_lists(command, page, len(rows))
    if size("\n".join([head, *rows, tail])) > PAGE_BYTES:
        # The closing lines are at their longest when every list is named there.
        rows = take_within_bytes(
            rows, PAGE_BYTES - size(head) - size(_other_lists(command, page, 0))
        )
        tail = _other_lists(command, page, len(rows))
    counted = "or more tasks" if page.more_than_total else "tasks"
    rest = _paging_hint(command.offset, len(rows), page.total, counted)
    return Reply("\n".join(filter(None, [head, *(rows or ["Nothing matched."]), rest, tail])))


def _paging_hint(offset: int, shown: int, total: int, what: str) -> str:
    if shown == total:
        return ""
    end = offset + shown
    if end >= total:
        return f"{shown} of {total} {what} shown; this is the last page."
    return f"{shown} of {total} {what} shown. Call again with offset: {end} for more."


def _other_lists(command: ListTasks, page: Page, rows: int) -> str:
    """The lists that the page does not name, and what is not listed."""
    named = {task.list_key for task in page.tasks[:rows]}
    others = [each for each in page.lists if each.worth_naming and each.key not in named]
    parts: list[str] = []
    if others:
        names = take_within_bytes(map(_list_with_counts, others), 1500)
        more = f" and {len(others) - len(names)} more" if len(names) < len(others) else ""
        parts.append(f"{'Other lists' if named else 'Lists'}: {', '.join(names)}{more}.")
    if finished := sum(each.finished for each in page.lists):
        parts.append(f"Finished lists: {finished}.")
    if not (command.archived or command.since) and (
        archived := sum(each.archived for each in page.lists)
    ):
        parts.append(f"Archived (not listed here): {archived}.")
    return " ".join(parts)


def word_changes(_: UpdateTasks, changed: TasksChanged) -> Reply:
    ready = ", ".join(task.as_now_ready(60) for task in changed.ready[:10])
    if len(changed.ready) > 10:
        ready += " and more"
    return word_batch(
        changed,
        ready and f"Now ready: {ready}.",
        where(changed.project),
        word_context(changed.context),
    )


def word_list_changes(_: UpdateLists, changed: ListsChanged) -> Reply:
    names = join_limited([quote(name) for name in changed.lists])
    return word_batch(changed, f"Lists that exist now: {names}. {where(changed.project)}")


def word_next(command: GetNextTask, found: Next) -> Reply:
    held = ""
    if found.also_held:
        held = f" You {'also hold' if found.claimed else 'hold'} {join_limited(found.also_held)}."
    if found.invitation:
        return Reply(f"Nothing is ready. {found.invitation} {where(found.project)}")
    if found.task is None:
        done = f"all tasks {'with those tags ' if command.tags else ''}are done"
        head = "Nothing is ready." if found.open else f"Nothing is ready: {done}."
        return Reply("\n".join([f"{head} {where(found.project)}", *found.why_not()]))
    head = "Claimed for you; complete or release it." if found.claimed else "Next (not claimed)."
    if found.came_back:
        head += " The person has replied to it: read its last notes first."
    if found.brought_checklist:
        head += " Its checklist is yours now."
    lines = list(_in_full(found.task))
    context = word_context(found.context)
    shown = take_within_bytes(lines, PAGE_BYTES - 800 - size(context))
    if len(shown) < len(lines):
        shown.append(f'For the rest, list it with ids: ["{found.task.id}"], offset: {len(shown)}.')
    return Reply("\n".join(filter(None, [f"{head} {where(found.project)}{held}", *shown, context])))
