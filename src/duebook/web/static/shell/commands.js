// The commands that belong to no view: navigation, undo and settings.

import { defineCommands } from "../core/commands.js";
import { LANGUAGES, t } from "../core/language.js";
import { go } from "../core/route.js";
import { setPreferences, state } from "../core/state.js";
import { redo, undo } from "../core/writes.js";
import { listOptions } from "../tasks/lists.js";
import { showHelp } from "./help.js";
import { openPalette } from "./palette.js";
import { signOut } from "./sign-in.js";

function goToAdjacentList(step) {
  const keys = listOptions().map((option) => option.value.key);
  go("list", keys.at((keys.indexOf(state.route[1]) + step) % keys.length));
}

defineCommands("go", [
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
  { label: () => t("Previous list"), keys: ["["], hidden: true, run: () => goToAdjacentList(-1) },
  { label: () => t("Next list"), keys: ["]"], hidden: true, run: () => goToAdjacentList(1) },
]);

defineCommands("general", [
  { label: () => t("Quick find"), keys: ["Ctrl+K"], hidden: true, run: openPalette },
  { label: () => t("Undo"), icon: "undo-2", keys: ["Ctrl+Z"], run: undo },
  { label: () => t("Redo"), icon: "repeat", keys: ["Ctrl+Shift+Z"], run: redo },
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
