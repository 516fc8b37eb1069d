// Narrowing a list by tag, state and assignee.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { EmptyState } from "../components/page.js";
import { matching, pick } from "../components/picker.js";
import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { currentList, toggled } from "../core/state.js";
import { assigneeName } from "./choices.js";
import { currentFilter, FILTER_STATES, isFiltered, NOBODY, showFilter } from "./list-address.js";
import { STATE_ICONS, stateNames } from "./status.js";

/** Each of these gives an option whose value is the filter with that condition put on or off. */
function tagOption(tag) {
  const filter = currentFilter();
  const value = { ...filter, tags: toggled(filter.tags ?? [], tag) };
  return { label: tag, hint: t("Tag"), icon: "hash", value };
}

function switching(name, wanted) {
  const filter = currentFilter();
  return { ...filter, [name]: filter[name] === wanted ? null : wanted };
}

const stateOption = (name) => ({
  label: stateNames()[name],
  hint: t("State"),
  icon: STATE_ICONS[name],
  value: switching("state", name),
});

const assigneeOption = (name) => ({
  label: name === NOBODY ? t("Unassigned") : assigneeName(name),
  hint: t("Assignee"),
  icon: "at-sign",
  value: switching("assignee", name),
});

/** A chat opens with this one, to show a plan without the older tasks of its list. */
const firstOption = (id) => ({
  label: t("Added from {id} on", { id }),
  icon: "plus",
  value: switching("first", id),
});

export async function chooseFilter(list) {
  // The dialog does not wait for these, or the first letters of a name would be shortcuts.
  const labels = call("labels", { list: list.key }).catch(() => ({ tags: [], assignees: [] }));
  async function options(text) {
    const { tags, assignees } = await labels;
    const { tags: chosenTags = [], state, assignee } = currentFilter();
    const names = assignees.length ? [...assignees, NOBODY] : [];
    const all = [
      ...(isFiltered() ? [{ label: t("Clear the filter"), icon: "x", value: {} }] : []),
      ...tags.filter((tag) => !chosenTags.includes(tag)).map(tagOption),
      ...names.filter((name) => name !== assignee).map(assigneeOption),
      ...FILTER_STATES.filter((name) => name !== state).map(stateOption),
    ];
    return matching(all, text.replace(/^[#@]/, ""));
  }
  const placeholder = t("A tag, a state or an assignee");
  const filter = await pick({ title: t("Filter"), placeholder, options });
  if (filter && currentList()?.key === list.key) showFilter(filter);
}

/** The conditions that are on, each as a button that takes it off. */
export function FilterBar() {
  if (!isFiltered()) return null;
  const { tags = [], state, assignee, first } = currentFilter();
  const conditions = [
    first && firstOption(first),
    ...tags.map(tagOption),
    assignee && assigneeOption(assignee),
    state && stateOption(state),
  ].filter(Boolean);
  const chip = ({ label, icon, value }) =>
    html`<button class="chip parsed" aria-label=${t("Remove {what}", { what: label })}
      onClick=${() => showFilter(value)}>
      <${Icon} name=${icon} /><span class="label">${label}</span><${Icon} name="x" />
    </button>`;
  return html`<div class="filter-bar" role="group" aria-label=${t("Filter")}>
    <${Icon} name="funnel" />${conditions.map(chip)}
  </div>`;
}

export const NoMatch = () =>
  html`<${EmptyState} icon="funnel" title=${t("Nothing matches.")}>
    <button class="link" onClick=${() => showFilter({})}>${t("Clear the filter")}</button>
  <//>`;

defineCommands("list", [
  {
    label: () => t("Filter"),
    icon: "funnel",
    keys: ["F"],
    scope: "todo:read",
    subject: currentList,
    when: currentList,
    run: chooseFilter,
  },
]);
