"""A report with all its parts: what the book knows, the commits from git, and the Markdown."""

from duebook.book.book import Book
from duebook.book.tasks.queries.picture import ListPlans
from duebook.book.tasks.queries.report import GetReport, Report
from duebook.book.tasks.work.spans import GetNotedWork
from duebook.common.caller import Caller
from duebook.evidence import NOTHING_CLAIMED, Evidence, look_up
from duebook.formats import mermaid
from duebook.formats.report import plans_to_markdown, to_markdown


def make_report(book: Book, command: GetReport, caller: Caller, *, picture: bool = False) -> Report:
    report = book.run(command, caller)
    finished = {task.id: task for task in (*report.done, *report.needs_you) if task.done_at}
    if finished:
        query = GetNotedWork(list(finished), skips_missing=True, project=command.project)
        for evidence in look_up(book.run(query, caller), caller, files=False):
            finished[evidence.task].commits = evidence.commits
            if caveats := _caveats(evidence):
                report.caveats[evidence.task] = caveats
    report.markdown = to_markdown(report)
    if picture:
        drawing = ListPlans(mermaid.TASK_LIMIT, mermaid.LINK_LIMIT, project=command.project)
        plans = book.run(drawing, caller).plans
        report.markdown += plans_to_markdown(plans, names_projects=not report.project)
    return report


def _caveats(evidence: Evidence) -> list[str]:
    caveats = [each.text for each in evidence.remarks if each.code != "BROUGHT_IN"]
    if evidence.unavailable and evidence.unavailable_code not in NOTHING_CLAIMED:
        caveats.append(f"Commits are missing. {evidence.unavailable}")
    return caveats
