// The English text is the key to its translations. "One|Many" chooses by the value `n`.

import fr from "../languages/fr.js";
import zh from "../languages/zh.js";
import { preferences, state } from "./state.js";

export const LANGUAGES = { en: "English", fr: "Français", zh: "中文" };
const TRANSLATIONS = { en: {}, fr, zh };

/** The person's choice, else the book's language, else the browser's. */
export function language() {
  const ofBook = state.locale?.language === "en" ? null : state.locale?.language;
  const wanted = [preferences.language, ofBook, navigator.language.slice(0, 2)];
  return wanted.find((code) => code in LANGUAGES) ?? "en";
}

/** The browser's own variant of that language, which knows its order of day and month. */
export const region = () =>
  navigator.language.startsWith(language()) ? navigator.language.split("@")[0] : language();

export function t(text, values = {}) {
  const forms = (TRANSLATIONS[language()][text] ?? text).split("|");
  const value = (_, name) => values[name]?.toLocaleString(language());
  return forms.at(values.n === 1 ? 0 : -1).replace(/\{(\w+)\}/g, value);
}

export const nameOf = (author) => (author === state.locale.who ? t("You") : author);
