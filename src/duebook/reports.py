"""A report with all its parts: what the book knows, the commits from git, and the Markdown."""

from duebook.book.book import Book
from duebook.book.tasks.report import GetReport, Report
from duebook.common.caller import Caller
from duebook.formats.report import to_markdown


def make_report(book: Book, command: GetReport, caller: Caller) -> Report:
    report = book.run(command, caller)
    report.markdown = to_markdown(report)
    return report
