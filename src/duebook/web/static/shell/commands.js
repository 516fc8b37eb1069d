// The commands that belong to no view: navigation, undo and settings.

import { defineCommands } from "../core/commands.js";
import { LANGUAGES, t } from "../core/language.js";
import { go, readAddress } from "../core/route.js";
import { setPreferences, state } from "../core/state.js";
import { listOptions } from "../tasks/lists.js";
import { showHelp } from "./help.js";
import { mayOpen } from "./offers.js";
import { openPalette } from "./palette.js";
import { signOut } from "./sign-in.js";
import { UNDO_COMMANDS } from "./undo-commands.js";

function goToAdjacentList(step) {
  const keys = listOptions().map((option) => option.value.key);
  go("list", keys.at((keys.indexOf(state.route[1]) + step) % keys.length));
}

const goToLastList = () => go("list", state.lastList ?? state.latestList ?? state.lists[0]?.key);

/** From its own results, Search keeps its words. */
const goToSearch = () => (state.route[0] === "search" ? readAddress() : go("search"));

const viewCommand = (view, label, icon, keys, run = () => go(view)) => ({
  label,
  icon,
  keys,
  run,
  when: () => mayOpen(view),
});

const adjacentListCommand = (label, key, step) => ({
  ...viewCommand("list", label, null, [key], () => goToAdjacentList(step)),
  hidden: true,
});

defineCommands("go", [
  viewCommand("inbox", () => t("Needs you"), "inbox", ["0"]),
  viewCommand("today", () => t("Today"), "star", ["1"]),
  viewCommand("agenda", () => t("Agenda"), "calendar", ["2"]),
  viewCommand("agents", () => t("Agents"), "bot", ["3"]),
  viewCommand("list", () => t("To-do"), "list", ["4", "Ctrl+4"], goToLastList),
  viewCommand("archive", () => t("Archive"), "archive", ["5"]),
  viewCommand("report", () => t("Report"), "clipboard-list", ["6"]),
  viewCommand("search", () => t("Search"), "search", ["/"], goToSearch),
  adjacentListCommand(() => t("Previous list"), "[", -1),
  adjacentListCommand(() => t("Next list"), "]", 1),
]);

defineCommands("general", [
  { label: () => t("Quick find"), keys: ["Ctrl+K"], hidden: true, run: openPalette },
  ...UNDO_COMMANDS,
  { label: () => t("Keyboard shortcuts"), icon: "keyboard", keys: ["?"], run: showHelp },
]);

const setting = (icon, label, changes) => ({ icon, label, run: () => setPreferences(changes) });

defineCommands("settings", [
  setting("palette", () => t("Light theme"), { theme: "light" }),
  setting("palette", () => t("Dark theme"), { theme: "dark" }),
  setting("palette", () => t("System theme"), { theme: "system" }),
  ...Object.entries(LANGUAGES).map(([code, name]) =>
    setting("languages", () => name, { language: code }),
  ),
  { label: () => t("Sign out"), icon: "user", run: signOut },
]);
