// The palette, the help, and the commands that belong to no view.

import { html, Keys } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { matching, pick } from "../components/picker.js";
import { commandsOf, define, groups } from "../core/commands.js";
import { LANGUAGES, t } from "../core/language.js";
import { go } from "../core/route.js";
import { prefer, state } from "../core/state.js";
import { redo, undo } from "../core/writes.js";
import { listOptions } from "../tasks/lists.js";
import { findTasks, reveal } from "../tasks/selection.js";
import { signOut } from "./sign-in.js";

const offered = (group) =>
  commandsOf(group)
    .filter((command) => !command.hidden && command.when())
    .map(({ label, icon, keys, run }) => ({ label: label(), icon, keys: keys[0], value: run }));

/** The commands of one group. */
export async function openMenu(group) {
  (await pick({ title: groups()[group], options: offered(group) }))?.();
}

export async function openPalette() {
  const lists = listOptions().map((it) => ({ ...it, value: () => go("list", it.value.key) }));
  const fixed = [...Object.keys(groups()).flatMap(offered), ...lists];
  async function options(text) {
    const tasks = text ? await findTasks(text).catch(() => []) : [];
    const revealing = (option) => ({ ...option, value: () => reveal(option.value) });
    return [...matching(fixed, text), ...tasks.map(revealing)];
  }
  (await pick({ title: t("Find or do"), placeholder: t("A command, list or task"), options }))?.();
}

function Help({ close }) {
  const row = ({ label, keys }) =>
    html`<div>
      <dt>${label()}</dt>
      <dd>${keys.map((each) => html`<${Keys} keys=${each} />`)}</dd>
    </div>`;
  const section = ([group, name]) => {
    const keyed = commandsOf(group).filter((command) => command.keys.length);
    return keyed.length > 0 && html`<section><h3>${name}</h3><dl>${keyed.map(row)}</dl></section>`;
  };
  return html`<${Dialog} title=${t("Keyboard shortcuts")} kind="help" close=${close}>
    <div tabindex="0" autofocus>
      <div class="groups">${Object.entries(groups()).map(section)}</div>
    </div>
  <//>`;
}

export const showHelp = () => openDialog(Help);

function goToNeighbour(step) {
  const keys = listOptions().map((option) => option.value.key);
  go("list", keys.at((keys.indexOf(state.route[1]) + step) % keys.length));
}

define("go", [
  { label: () => t("Today"), icon: "star", keys: ["1"], run: () => go("today") },
  { label: () => t("Agenda"), icon: "calendar", keys: ["2"], run: () => go("agenda") },
  { label: () => t("Agents"), icon: "bot", keys: ["3"], run: () => go("agents") },
  {
    label: () => t("To-do"),
    icon: "list",
    keys: ["4", "Ctrl+4"],
    run: () => go("list", state.lastList ?? state.latestList ?? state.lists[0]?.key),
  },
  { label: () => t("Archive"), icon: "archive", keys: ["5"], run: () => go("archive") },
  { label: () => t("Search"), icon: "search", keys: ["/"], run: () => go("search") },
  { label: () => t("Previous list"), keys: ["["], hidden: true, run: () => goToNeighbour(-1) },
  { label: () => t("Next list"), keys: ["]"], hidden: true, run: () => goToNeighbour(1) },
]);

define("anywhere", [
  { label: () => t("Find or do"), keys: ["Ctrl+K"], hidden: true, run: openPalette },
  { label: () => t("Undo"), icon: "undo-2", keys: ["Ctrl+Z"], run: undo },
  { label: () => t("Redo"), icon: "repeat", keys: ["Ctrl+Shift+Z"], run: redo },
  { label: () => t("Keyboard shortcuts"), icon: "keyboard", keys: ["?"], run: showHelp },
]);

const setting = (icon, label, changes) => ({ icon, label, run: () => prefer(changes) });

define("settings", [
  setting("palette", () => t("Light theme"), { theme: "light" }),
  setting("palette", () => t("Dark theme"), { theme: "dark" }),
  setting("palette", () => t("Theme of the system"), { theme: "system" }),
  ...Object.entries(LANGUAGES).map(([language, name]) =>
    setting("languages", () => name, { language }),
  ),
  { label: () => t("Sign out"), icon: "user", run: signOut },
]);
