// The keys and menu entries for Undo and Redo.

import { t } from "../core/language.js";
import { may } from "../core/state.js";
import { redo, undo } from "../core/writes.js";

const mayUndo = () => may("todo:read", "todo:write") || may("agenda:read", "agenda:write");

export const UNDO_COMMANDS = [
  { label: () => t("Undo"), icon: "undo-2", keys: ["Ctrl+Z"], when: mayUndo, run: undo },
  { label: () => t("Redo"), icon: "repeat", keys: ["Ctrl+Shift+Z"], when: mayUndo, run: redo },
];
