// The board's language, and the translation of its texts.

import texts from "../languages/texts.js";
import { preferences, state } from "./state.js";

export const LANGUAGES = { en: "English", fr: "Français", zh: "中文" };
const COLUMNS = { fr: 0, zh: 1 };

/** The person's choice, else the book's language, else the browser's. */
export function language() {
  const bookLanguage = state.locale?.language === "en" ? null : state.locale?.language;
  const wanted = [preferences.language, bookLanguage, navigator.language.slice(0, 2)];
  return wanted.find((code) => code in LANGUAGES) ?? "en";
}

/** The browser's own variant of the language, as in "en-GB", for the order of day and month. */
export const regionalLocale = () =>
  navigator.language.startsWith(language()) ? navigator.language.split("@")[0] : language();

/**
 * Translate an English text, and fill in its `{placeholders}` from `values`.
 *
 * A text of the form "singular|plural" chooses by `values.n`.
 */
export function t(text, values = {}) {
  const translation = texts[text]?.[COLUMNS[language()]] ?? text;
  const [singular, plural = singular] = translation.split("|");
  const form = values.n === 1 ? singular : plural;
  return form.replace(/\{(\w+)\}/g, (_, name) => values[name]?.toLocaleString(language()));
}

export function authorName(author) {
  if (author === state.locale.who) return t("You");
  return author === "sync" ? t("Sync") : author;
}

/** `machine` is null for this one. */
export const onMachine = (who, machine) =>
  machine ? t("{who} on {machine}", { who, machine }) : who;

const QUOTED_LENGTH = 60;

/** A title, cut to fit in a sentence. */
export function shortened(text) {
  const characters = [...text];
  return characters.length > QUOTED_LENGTH
    ? `${characters.slice(0, QUOTED_LENGTH).join("")}…`
    : text;
}
