"""What an import says of whatever did not come in as it was written.

`{}` stands for particulars. A name is the code by which the board words it in another language.
"""

from enum import StrEnum


class Reason(StrEnum):
    # Reading a file
    ENCODING = "Not UTF-8, so check its accented letters. Its encoding was taken to be"
    COMMENT = "Left out, as it is a comment"
    NOT_A_TASK = "Left out, as it is neither a task nor a note on one"
    NOT_AN_ISSUE = "Left out, as it is not an issue"
    OUTDATED = "Left out, as the file has a newer version of it"
    MORE_ISSUES = "There may be more issues, as gh lists 30 unless it is given"
    UNDER_NO_TASK = "Text left out, as it is under no task"
    NOT_TAKEN = "Not taken as a task, though it looks like one"
    CHECK = "Not taken as a subtask, but kept in the description as a check"
    MARK_GUESSED = "Guessed what a mark means, as the file has no legend for it"

    # A task's fields and links
    NO_TEXT = "Left out, for having no text"
    CUT_SHORT = "Cut short, as its text is over the limit"
    STATUS_OPEN = "Taken as open, as the status is unknown"
    STATUS_HELD = "Put off, as the status is unknown"
    ASSIGNED = "Assigned, so offered to no other agent"
    BAD_FIELD = "Kept in the description, as it does not fit its field"
    BAD_DATE = "Kept in the description, as it is no single date such as 2027-05-04"
    AMBIGUOUS_DATE = (
        "Kept in the description, as nothing in the file says whether day or month comes first"
    )
    LINK_DIRECTION = "Dependencies left out, as their direction is not known, of the column"
    LINK_NOT_IN_SOURCE = "Dependency left out, as it is not in the source"
    LINK_LOOP = "Dependency left out, as it would close a loop"
    STEPS_IN_ORDER = "Steps are now in order, for the earlier tasks too, in"
    SECOND_HEADING = "Put under a second heading of its step, to keep the source's order"

    # Importing again
    SAME_SOURCE = "Taken for the source that was imported as"
    NEW_SOURCE = "Taken for a new source. If it is an earlier one, undo this and add --source"
    REWORDED = "Taken for a rewording"
    ABSENT = "Not in the source any more, and left as it is"
    CUT_OFF = "Not shortened, as the source seems to be cut off there"
    ERASED = "Left out, for having been deleted permanently"
    MOVED_AWAY = "Left out, as it is in another project"
    REMOVED_HERE = "Left out, for having been removed here"

    # Calendars
    LEFT_OUT = "Left out"
    BAD_TIME = "Left out, for a missing or unreadable time (write it as 20270504)"
    NOT_AN_EVENT = "Left out, as duebook does not import {}"
    NOT_KEPT = "Not kept: {}"
    UNKNOWN_ZONE = "Read an unknown time zone"
    FIRST_OCCURRENCE_ONLY = "Only the first occurrence was kept"
    ONCE_A_YEAR = (
        "Read as once a year, in the month of its start, though some calendars take a yearly "
        "BYMONTHDAY without BYMONTH for every month"
    )
    OLDER_VERSION = "Left out, as the book has a newer version of it"
    READ_ONLY = "Left out, as one of your calendars has it and it is read-only here"
    CANCELLED = "Left out or removed, for being cancelled"
    CANCELLED_BUT_EDITED = "Cancelled in the file, but kept for having been changed here"

    # A whole book that is merged, and so comes without its history
    BOOK_NOT_EMPTY = "Left out, as this book is not empty"
    FILE_CHANGED = "Left out, as the file was changed after its export"
    LIST_NAMED = "Left out, as a list was named"
    CALENDAR_NOT_ADDED = "Left out, as a calendar has to be added here with its address"


class Guess(StrEnum):
    """How tasks were found in a source that has no structure of tasks."""

    HEADINGS = "The file marks no tasks, so they were guessed from its headings."
    LIST_ITEMS = "The file marks no tasks, so they were guessed from its outermost list items."
    TABLE_ROWS = "The file marks no tasks, so they were guessed from the rows of its tables."
    CHECKS = "The file's only boxes are criteria or checks, so tasks were guessed from those."
    TITLE_COLUMN = (
        "The titles were guessed to be in the column {}. "
        "If they are in another, name that one Task."
    )


GUESS_CODES = {guess.format("*"): guess.name for guess in Guess}
REMARK_CODES = {reason.format("*"): reason.name for reason in Reason} | {
    Reason.NOT_AN_ISSUE: "NOT_A_TASK",
    **dict.fromkeys((Reason.BOOK_NOT_EMPTY, Reason.FILE_CHANGED, Reason.LIST_NAMED), "NO_HISTORY"),
}
"""By the pattern of a sentence. The board has the same words for some."""
