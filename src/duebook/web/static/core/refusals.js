// What the book's refusals and notices mean to a person. Its own sentences are written for agents.

import { t } from "./language.js";
import { FILE_UNREADABLE, UNREACHABLE } from "./server.js";

const TASKS_NAMED = 3;

const notAccepted = () => t("That value is not accepted. Check it and try again.");
const listNeedsName = () => t("Give the list a name.");
const fault = () => t("Something went wrong in duebook. Reload the page and try again.");

/** By the kind of a file that is not text. */
const NOT_TEXT = {
  archive: () => t("This is an archive. Unpack it, and choose the file in it."),
  binary: () => t("This is not a text file. Export the tasks as Markdown, CSV or JSON."),
  database: () => t("This is another program’s database. Export the tasks from that program."),
  document: () => t("This is an office document. Save it as plain text, and choose that."),
  pdf: () => t("This is a PDF. Copy its text into a text file, and choose that."),
  picture: () => t("This is a picture. Type or paste its tasks instead."),
  recording: () => t("This is a recording. Give its transcript instead."),
  snapshot: () =>
    t("This is a duebook snapshot. Restore it with the command “duebook backup restore”."),
  spreadsheet: () => t("This is a spreadsheet. Save the sheet as CSV, and choose that."),
};

function tooLong({ field, limit }) {
  if (!limit) return t("That is too long. Shorten it.");
  if (field === "file") {
    return t("The file is over {n} MB. Split it.", { n: limit / 1e6 });
  }
  return t("That is too long. Keep it to {limit} characters.", { limit });
}

function readOnly({ field, name }) {
  if (field === "calendar") return t("That calendar is read-only, so new events cannot go in it.");
  if (!name) return t("This is read-only here. Change it in its own calendar.");
  return t("This is read-only here. Change it in the calendar “{name}”.", { name });
}

function loop({ tasks = [], field }) {
  if (field === "parent") return t("A task cannot be a subtask of itself or of its own subtask.");
  if (!tasks.length)
    return t("These tasks would wait for each other. Remove one of their waits first.");
  const titles = [...new Set(tasks.map(({ text }) => t("“{text}”", { text })))];
  const shown = titles.length > TASKS_NAMED ? [...titles.slice(0, TASKS_NAMED), "…"] : titles;
  return t("These would wait for each other: {tasks}. Remove one of their waits first.", {
    tasks: shown.join(", "),
  });
}

/** By code, a function of the refusal's `details`, any of which may be missing. */
const REFUSALS = {
  [FILE_UNREADABLE]: () =>
    t("The file cannot be read. It may be a folder, or have changed since you chose it."),
  [UNREACHABLE]: () => t("The server does not answer. Try again in a moment."),

  BAD_ARGUMENT: notAccepted,
  BAD_COLOR: () => t("Choose one of the colours offered."),
  BAD_DATE: () => t("That is not a clear date. Try “friday”, “tomorrow 9:30” or 2027-05-04."),
  BAD_OP: fault,
  BAD_RECURRENCE: () => t("The repeat does not fit the date. Change one of them."),
  BAD_START: () => t("Give the event a start, and an end that comes after it."),
  BAD_URL: () => t("A link starts with https:// or http://."),
  BAD_ZONE: () => t("That time zone is unknown. Use one such as Europe/Paris."),
  CALENDAR_NOT_FOUND: () => t("That calendar has been removed or renamed. Choose another."),
  READ_ONLY: readOnly,
  EMPTY_PLAN: () => t("There is nothing to add. Type a title first."),
  LIST_NAME_EMPTY: listNeedsName,
  NAME_EMPTY: listNeedsName,
  NO_SUCH_LABEL: () => t("No task has that tag or assignee. Choose another."),
  REPEAT_NEEDS_DATE: () => t("A task that repeats needs a date. Keep one, or end the repeat."),
  START_AFTER_DUE: () => t("The task would start after it is due. Change one of the dates."),
  TEXT_EMPTY: () => t("This cannot be empty. Type some text."),
  TITLE_EMPTY: () => t("Give the event a title."),
  TOO_LONG: tooLong,
  TOO_MANY: ({ limit }) =>
    limit
      ? t("That is too many. The limit is {limit}.", { limit })
      : t("That is too many. Try with fewer."),
  VALIDATION: notAccepted,

  APP_NOT_FOUND: () => t("That app is not listed any more. Start it again to let it ask."),
  EVENT_NOT_FOUND: () => t("This event was moved or removed meanwhile. Look for it in the agenda."),
  LIST_NOT_FOUND: () => t("That list is not there any more. Choose another."),
  NOT_FOUND: () => t("That has changed or gone meanwhile. Reload the page."),
  PROJECT_NOT_FOUND: () => t("That project is not available. Choose a list in another one."),
  TASK_NOT_FOUND: () => t("This task is not there any more. Activity shows what happened to it."),

  BLOCKED: () => t("This task still waits for another. Finish that one first."),
  CONFLICT: () => t("Someone else changed this meanwhile. Look at it again, then retry."),
  HELD: ({ holder }) =>
    holder
      ? t("{holder} is working on this task. Release it first.", { holder })
      : t("Someone else is working on this task. Release it first."),
  LIST_IS_BUILTIN: () => t("This list is built in. It can be renamed, but not removed."),
  LIST_NOT_EMPTY: () => t("The list still has tasks. Move or archive them first."),
  LOOP: loop,
  NAME_TAKEN: ({ name }) =>
    name
      ? t("The name “{name}” is taken. Choose another.", { name })
      : t("That name is taken. Choose another."),
  NOTHING_TO_UNDO: () => t("That change is undone already, or is not yours to undo."),
  NOT_OPEN: ({ field }) =>
    field === "parent"
      ? t("The parent is in the archive. Restore it first.")
      : t("This task is done or archived. Reopen it first."),
  NO_CHANGE: () => t("There is nothing to change: it is that way already."),
  UNDO_CONFLICT: () => t("Later changes depend on this one. Undo those first."),
  WRONG_STATE: () => t("This task is at another stage: it was dealt with, or waits for a person."),

  FORBIDDEN: () => t("The server does not accept this address. Use the link that it printed."),
  SCOPE_DENIED: () => t("Your token does not allow this. Ask the book’s owner."),
  UNAUTHORIZED: () => t("That link or token does not work any more. Sign in with a new one."),

  BAD_SETTING: () =>
    t("One of the server’s settings is wrong. Correct it and start the server again."),
  FAULT: fault,
  FOREIGN_DATABASE: () =>
    t("The server’s database is not a duebook book. Check the server’s settings."),
  NEWER_BOOK: () => t("A newer duebook wrote this book. Upgrade the server."),
  OUTCOME_UNKNOWN: () => t("This may not have been saved. Check, then try again."),
  STORAGE: () => t("The book’s database is busy, full or away. Try again in a moment."),

  BAD_ADDRESS: () => t("Give an address that starts with https:// or webcal://."),
  NO_REPLY: () =>
    t("The calendar’s server does not answer properly. Check the address, or try again later."),
  NOT_A_CALENDAR: () =>
    t("That address gives no calendar. Use the private .ics address, or the CalDAV one."),
  REDIRECTED: () =>
    t("That address leads to another server. If you trust it, give its address there."),
  WHICH_CALENDAR: () => t("The account has several calendars. Use the name of one."),
  WRONG_PASSWORD: () =>
    t("The user name or password was refused. Many providers need an app password."),

  BAD_FILE: ({ line, kind }) =>
    line
      ? t("The file cannot be read at line {line}. Correct it, or export it again.", { line })
      : (NOT_TEXT[kind]?.() ??
        t("The file’s content cannot be read. Unzip it if it is zipped, or export it again.")),
  CANCELLED: () => t("The file did not arrive whole. Send it again."),
  CLIENT_FAILED: ({ name = t("The client") }) =>
    t("{name} failed. Check that it works in a terminal, or choose another.", { name }),
  CLIENT_MISSING: ({ name = t("The client") }) =>
    t("{name} is not installed where the server runs. Install it, or choose another.", { name }),
  CLIENT_OVER_LIMIT: ({ name = t("The client") }) =>
    t("{name} is over its usage limit. Try again later, or choose another.", { name }),
  CLIENT_SIGNED_OUT: ({ name = t("The client") }) =>
    t("{name} is signed out. Sign in to it in a terminal, then try again.", { name }),
  CLIENT_SILENT: ({ name = t("The client") }) =>
    t("{name} did not answer in time. Try again, or choose another.", { name }),
  MODEL_FAILED: () => t("The model gave no draft. Try again, or draft without it."),
  NOT_A_TASK_LIST: () =>
    t("This is not a list of tasks. Read it as a conversation, or choose its format."),
  UNKNOWN_FORMAT: () => t("The file’s format was not recognised. Choose it yourself."),
};

/** By code, a function of the notice's values. */
const NOTICES = {
  REGROUPED: () => t("Other tasks were moved, to keep each step in one piece."),
  SERVER_NEEDED: () => t("On the desktop, a reminder rings only while duebook is running."),
};

/** A short sentence for a refusal, or for an operation's refused outcome. */
export const explain = ({ code, details }) => (REFUSALS[code] ?? fault)(details ?? {});

/** A short sentence for one of a result's `notices`, or "" if it concerns only agents. */
export const explainNotice = (notice) => NOTICES[notice.code]?.(notice) ?? "";

/** Whether a write that ended with this refusal may have been saved all the same. */
export const isUnanswered = (refusal) => [UNREACHABLE, "OUTCOME_UNKNOWN"].includes(refusal?.code);
