// Choosing the list that imported or drafted tasks go to.
//
// A destination is `{project, list, label}` with a `color` or an `icon`. Its `list` is the key of a
// list, the name of a new one (with `isNew`), or absent for the lists that a file names.

import { Dot, Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { matching, pick } from "../components/picker.js";
import { t } from "../core/language.js";
import { projectNames, state } from "../core/state.js";

export const destinationOf = ({ project, key, name, color }) => ({
  project,
  list: key,
  label: name,
  color,
});

const newList = (project, name) => ({
  project,
  list: name,
  isNew: true,
  label: t("New list: {name}", { name }),
  icon: "plus",
});

const asOption = (destination) => ({
  ...destination,
  hint: destination.project,
  value: destination,
});

/** A button that chooses a list or names a new one. `others` are destinations to offer first. */
export function DestinationButton({ destination, onChange, others = [] }) {
  function options(text) {
    const existing = [...others, ...state.lists.map(destinationOf)].map(asOption);
    if (!text) return existing;
    const projects = [...new Set([destination.project, ...projectNames(), null])];
    const newLists = projects.map((project) => asOption(newList(project, text)));
    return [...matching(existing, text), ...newLists];
  }

  async function choose() {
    const chosen = await pick({
      title: t("List"),
      placeholder: t("A list, or a new name"),
      options,
    });
    if (chosen) onChange(chosen);
  }

  const { color, icon, label } = destination;
  return html`<button class="button destination" title=${t("Choose a list")} onClick=${choose}>
    ${color ? html`<${Dot} color=${color} />` : html`<${Icon} name=${icon} />`}
    <span class="label">${label}</span>
    ${destination.project && html`<span class="hint label">${destination.project}</span>`}
    <${Icon} name="chevron-down" />
  </button>`;
}
