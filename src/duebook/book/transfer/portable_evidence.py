"""A task's evidence as it travels to another book: its commits, without hosts or folders."""

import re
from typing import Any

from msgspec import structs, to_builtins

from duebook.book.tasks.work.spans import SPANS_KEPT, Span, Spans, read_spans
from duebook.common.text import one_line, shorten

COMMIT = re.compile(r"(?:[0-9a-f]{7,64})?")
BRANCH_LENGTH = 250
NOWHERE = {"host": "", "git_dir": ""}


def portable_evidence(evidence: dict[str, Any]) -> dict[str, Any]:
    """Only the spans that have ended, and in which HEAD moved."""
    noted = read_spans(evidence)
    spans = [_travelling(span) for span in noted.spans if span.has_moved]
    if not spans:
        return {}
    portable: dict[str, Any] = to_builtins(Spans(spans, noted.dropped))
    for span in portable["spans"]:
        del span["host"], span["git_dir"]
    return portable


def stored_evidence(portable: dict[str, Any]) -> dict[str, Any]:
    """What cannot be read is left out. Commits are given to git, so they must be nothing else."""
    given: Any = portable.get("spans")
    try:
        noted = read_spans(portable | {"spans": [span | NOWHERE for span in given[-SPANS_KEPT:]]})
    except (TypeError, KeyError):
        return {}
    spans = [_travelling(span) for span in noted.spans if _names_commits(span)]
    return to_builtins(Spans(spans, noted.dropped)) if spans else {}


def with_their_spans(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """Their evidence, keeping what this book knows of the same spans, and one that is open."""
    own, noted = read_spans(ours).spans, read_spans(theirs)
    twins = {(span.began, span.start, span.end): span for span in own}
    spans = [twins.get((span.began, span.start, span.end), span) for span in noted.spans]
    spans += [span for span in own if span.ended is None]
    return to_builtins(Spans(spans, noted.dropped))


def with_all_spans(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """For a task that was worked on in both books. A span that is open stays last."""
    own, noted = read_spans(ours), read_spans(theirs)
    spans = {(span.began, span.start, span.end): span for span in (*noted.spans, *own.spans)}
    ordered = sorted(spans.values(), key=lambda span: (span.ended is None, span.began))
    dropped = max(own.dropped, noted.dropped) + len(ordered[:-SPANS_KEPT])
    return to_builtins(Spans(ordered[-SPANS_KEPT:], dropped))


def _names_commits(span: Span) -> bool:
    commits = [span.start or "", span.end or "", *(span.made or ())]
    return span.has_moved and span.ended is not None and all(map(COMMIT.fullmatch, commits))


def _travelling(span: Span) -> Span:
    branch, began_on = (
        name and shorten(one_line(name), BRANCH_LENGTH) for name in (span.branch, span.began_on)
    )
    return structs.replace(
        span, **NOWHERE, is_named=False, reflog=None, branch=branch, began_on=began_on
    )
