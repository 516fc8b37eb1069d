// Choosing the list that imported or drafted tasks go to.
//
// A destination is `{project, list, isNew}`. Its `list` is the key of a list, the name of a new one
// (with `isNew`), or absent for the lists that a file names.

import { Dot, Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { matching, pick } from "../components/picker.js";
import { t } from "../core/language.js";
import { currentList, listOf, projectNames, state } from "../core/state.js";

export const destinationOf = ({ project, key }) => ({ project, list: key });

/** The project that the person is most likely working on, or null if the book has none. */
export function likelyProject() {
  const lists = [currentList(), listOf(state.lastList), listOf(state.latestList)];
  return lists.find((list) => list?.project)?.project ?? projectNames()[0] ?? null;
}

/** The projects that tasks can go to, then null for the person's own lists if those are open. */
export function openProjects() {
  const hasOwnLists = state.lists.some((list) => list.project === null);
  return hasOwnLists ? [...projectNames(), null] : projectNames();
}

function appearance({ project, list, isNew }) {
  const hint = project ?? t("My lists");
  if (isNew) return { hint, label: t("New list: {name}", { name: list }), icon: "plus" };
  if (!list) return { hint, label: t("Lists from the file"), icon: "file-up" };
  const stored = listOf(list);
  if (!stored) return { hint, label: t("Choose a list"), icon: "list" };
  return { hint, label: stored.name, color: stored.color };
}

const asOption = (destination) => ({ ...appearance(destination), value: destination });

/** Whose lists the tasks go to, and what that means for agents. */
export function DestinationNote({ destination: { project } }) {
  const text = project
    ? t("The tasks go to {project}, where agents are offered them.", { project })
    : t("The tasks go to your own lists. Agents in a project are not offered them.");
  return html`<p class="hint destination-note">${text}</p>`;
}

/** A button that chooses a list or names a new one. `others` are destinations to offer first. */
export function DestinationButton({ destination, onChange, others = [], disabled }) {
  function options(text) {
    const existing = [...others, ...state.lists.map(destinationOf)].map(asOption);
    if (!text) return existing;
    const projects = [...new Set([destination.project, ...openProjects()])];
    const newLists = projects.map((project) => asOption({ project, list: text, isNew: true }));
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

  const { color, icon, label, hint } = appearance(destination);
  return html`<button class="button destination" title=${t("Choose a list")} disabled=${disabled}
    onClick=${choose}>
    ${color ? html`<${Dot} color=${color} />` : html`<${Icon} name=${icon} />`}
    <span class="label">${label}</span>
    <span class="hint label">${hint}</span>
    <${Icon} name="chevron-down" />
  </button>`;
}
