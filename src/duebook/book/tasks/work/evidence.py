"""Noting where HEAD is when work on a task begins and ends. Each function gives a task's fields.

Nothing here runs git or can fail: `duebook.evidence` asks git when someone looks.
"""

import re
from typing import Any

from msgspec import structs

from duebook.book.core import sessions
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.work.spans import Span, Spans, read_spans
from duebook.common.head import COMMIT_ID, Head, Move, moves_since, read_head, reflog_length
from duebook.common.repository import host_name
from duebook.common.text import name_key, one_line

MADE_LIMIT = 200
ID_LENGTH = 12


def at_claim(tx: Transaction, task: Task) -> dict[str, Any]:
    """The branch where earlier work stopped is worth more than the one the taker starts from."""
    fields = at_release(tx, task)  # of a claim that is taken over
    if (span := _callers_checkout(tx, task)) is None:
        return fields
    noted = read_spans(fields.get("evidence", task.evidence))
    span.began, span.reflog = tx.now, reflog_length(span.git_dir)
    span.start, span.began_on = _head(span)
    branch = fields.get("branch", task.branch) or span.began_on
    return {"evidence": Spans([*noted.spans, span], noted.dropped).stored(), "branch": branch}


def at_release(tx: Transaction, task: Task) -> dict[str, Any]:
    """For any end of a claim. Whoever ends another's looks in the checkout that held it."""
    noted = read_spans(task.evidence)
    if not noted.spans or noted.spans[-1].ended is not None:
        return {}
    span = noted.spans.pop()
    is_own = sessions.is_own(tx, task.holder)
    here = _callers_checkout(tx, task) if is_own else None
    is_elsewhere = here and (here.host, here.git_dir) != (span.host, span.git_dir)
    if here and is_elsewhere and (here.is_named or not span.is_named):
        span = structs.replace(span, host=here.host, git_dir=here.git_dir, reflog=None)
    return _with_last(task, noted, closed(span, tx.now), is_own)


def at_completion_unclaimed(tx: Transaction, task: Task) -> dict[str, Any]:
    """An agent that goes on after its own question or submission goes on from where that was.

    A claim of the caller's that noted no checkout counts as none.
    """
    is_claimed = task.holder and (task.evidence or not sessions.is_own(tx, task.holder))
    if is_claimed or (span := _callers_checkout(tx, task)) is None:
        return {}
    noted = read_spans(task.evidence)
    last = noted.spans[-1] if noted.spans else None
    if last and (last.ended is None or not tx.caller.agent):
        return {}
    if not tx.caller.agent and tx.project_of(task) is None:
        return {}
    if last and last.git_dir == span.git_dir and sessions.is_own(tx, task.sent_by):
        span.began, span.start, span.began_on = last.ended, last.end, last.branch
        span.reflog = last.reflog
    return _with_last(task, noted, closed(span, tx.now), is_own=True)


def at_resubmission(tx: Transaction, task: Task) -> dict[str, Any]:
    """Nothing, unless the agent has made more commits on the branch of its work in review."""
    fields = at_completion_unclaimed(tx, task)
    spans = read_spans(fields.get("evidence", {})).spans
    return fields if spans and spans[-1].has_commits and spans[-1].branch == task.branch else {}


def closed(span: Span, now: int) -> Span:
    """The span, if it ended now."""
    head = _head(span)
    span = structs.replace(span, ended=now, end=head.commit, branch=head.branch)
    if head.commit is None:
        return span
    length = reflog_length(span.git_dir)
    if span.start is not None and (moves := _moves(span, length)) is not None:
        made = [move.new[:ID_LENGTH] for move in moves if move.made_a_commit]
        span.made = made if len(made) <= MADE_LIMIT else None
        if span.reflog is not None and (left := _left_behind(moves, head)):
            span.end, span.branch = left
    span.reflog = length
    return span


def _with_last(task: Task, noted: Spans, span: Span, is_own: bool) -> dict[str, Any]:
    """The branch is that of the latest commits or, with none, where the worker stopped."""
    has_earlier_commits = any(each.has_commits for each in noted.spans)
    is_best_guess = is_own and span.branch and not has_earlier_commits
    branch = span.branch if span.has_commits or is_best_guess else task.branch
    return {"evidence": Spans([*noted.spans, span], noted.dropped).stored(), "branch": branch}


def _head(span: Span) -> Head:
    if span.host != host_name():
        return Head(None, None)
    commit, branch = read_head(span.git_dir)
    return Head(commit, branch and one_line(branch))


def _moves(span: Span, length: int) -> list[Move] | None:
    """HEAD's moves during a span, or None if the reflog, of this length, is off or rewritten."""
    moves = [] if length == span.reflog else moves_since(span.git_dir, span.reflog or 0)
    if not moves:
        return [] if span.start == span.end else None
    begins_at_start = span.reflog is None or moves[0].old == span.start
    return moves if begins_at_start and moves[-1].new == span.end else None


def _left_behind(moves: list[Move], head: Head) -> Head | None:
    """Where the last commit was left, if HEAD then went to another branch and merged nothing."""
    made_at = [place for place, move in enumerate(moves) if move.made_a_commit]
    later = moves[made_at[-1] + 1 :] if made_at else []
    for place, move in enumerate(later):
        checkout = re.match(r"checkout: moving from (\S+)", move.message)
        if checkout and move.old != move.new:
            branch = None if COMMIT_ID.fullmatch(checkout[1]) else one_line(checkout[1])
            is_back = move.old == head.commit or (branch and branch == head.branch)
            has_merged = any(each.message.startswith("merge") for each in later[place:])
            return None if is_back or has_merged else Head(move.old, branch)
    return None


def _callers_checkout(tx: Transaction, task: Task) -> Span | None:
    """A new span where the caller works, unless the task belongs to another repository."""
    named, projects = tx.visible.named_repository, tx.visible.projects
    repository = named or tx.caller.repository
    if repository is None:
        return None
    project = projects.by_id.get(tx.project_of(task) or 0)
    if project and (project.origin or project.folder):
        homes = [projects.by_id[each] for each in projects.merged_with(project.id)]
        is_home = any(
            each.folder == repository.folder
            or (each.origin and each.origin == repository.origin)
            or name_key(each.name) == name_key(tx.caller.project or "")
            for each in homes
        )
        if not is_home:
            return None
    return Span(host=host_name(), git_dir=repository.git_dir, is_named=named is not None)
