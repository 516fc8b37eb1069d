// Finding what was typed about a task or into a list, and never saved.

import { unsentEntries } from "../components/composer.js";
import { unsavedDraft } from "../components/field.js";
import { pick } from "../components/picker.js";
import { defineCommands } from "../core/commands.js";
import { draftNames, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { go } from "../core/route.js";
import { listOf } from "../core/state.js";

/** A draft's name is its box, then the id of its task or the key of its list. */
const DRAFT_NAME = /^(row|title|description|note|answer|reason|subtask|capture)\.([^.]+)/;

function textsOf(name) {
  const box = name.match(DRAFT_NAME)[0];
  const drafts = name === box ? [unsavedDraft(name)] : unsentEntries(box);
  return drafts.filter(Boolean).map((draft) => draft.text);
}

/** Each unsaved text as `{name, subject, text}`, where `subject` is a task's id or a list's key. */
function allUnsaved() {
  const names = draftNames().filter((name) => DRAFT_NAME.test(name));
  return names.flatMap((name) =>
    textsOf(name).map((text) => ({ name, subject: name.match(DRAFT_NAME)[2], text })),
  );
}

export const unsavedAbout = (subject) => allUnsaved().filter((each) => each.subject === subject);

export function discardUnsavedAbout(subject) {
  for (const { name } of unsavedAbout(subject)) setDraft(name, null);
}

async function showUnsaved() {
  const options = allUnsaved().map((each) => ({
    label: each.text,
    hint: listOf(each.subject)?.name ?? each.subject,
    value: each,
  }));
  const chosen = await pick({ title: t("Unsaved texts"), options });
  if (!chosen) return;
  if (chosen.name.startsWith("capture")) go("list", chosen.subject);
  else enterTask(chosen.subject);
}

defineCommands("general", [
  {
    label: () => t("Unsaved texts"),
    icon: "pencil",
    when: () => allUnsaved().length > 0,
    run: showUnsaved,
  },
]);
