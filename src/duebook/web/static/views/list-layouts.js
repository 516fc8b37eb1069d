// A list's header, and its tasks as rows under their steps or as columns.

import { Dot, Icon, IconButton, Progress } from "../components/basics.js";
import { html } from "../components/html.js";
import { EmptyState, Header } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { t } from "../core/language.js";
import { may, toggled } from "../core/state.js";
import { showToast } from "../core/toasts.js";
import { Capture, focusCapture } from "../tasks/capture.js";
import { FilterBar, NoMatch } from "../tasks/filter.js";
import { Columns, Rows } from "../tasks/layouts.js";
import { currentFilter, isFiltered } from "../tasks/list-address.js";
import { askName } from "../tasks/lists.js";
import { useSections } from "../tasks/sections.js";
import { onScreen } from "../tasks/selection.js";
import { foldedSteps, renameStep, setFoldedSteps } from "../tasks/steps.js";
import { foldedTasks, setFolded } from "../tasks/subtasks.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";

export function ListHeader({ list, children }) {
  const total = list.open + list.done;
  return html`<${Header} title=${list.name} icon=${html`<${Dot} color=${list.color} />`}
    detail=${html`${list.project && html`<span class="project">${list.project}</span>`}
      ${total > 0 && html`<${Progress} done=${list.done} total=${total} />`}`}>${children}<//>`;
}

/** The arguments that the queries of rows and of columns share. */
function pageArgs(list, showsLater) {
  const filter = currentFilter();
  return { list: list.key, filter, show_later: showsLater || filter.state === "later" };
}

function LaterHeading({ total, isOpen, setOpen }) {
  return html`<h2 class="later">
    <button aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
      <${Icon} name="chevron-down" /><span class="label">${t("Later")}</span>${" "}
      <span class="count">${total}</span>
    </button>
  </h2>`;
}

/** Bring out a wanted task that is done or later, or whose step or parent is folded. */
function useWantedTask(list, setShowsDone, setShowsLater) {
  const { wanted } = onScreen;
  useLayoutEffect(() => {
    if (wanted?.list_key !== list.key) return;
    const folded = foldedSteps(list.key);
    if (wanted.done) setShowsDone(true);
    if (wanted.state === "later") setShowsLater(true);
    if (wanted.parent) setFolded(list.key, wanted.parent, false);
    if (folded.includes(wanted.group)) setFoldedSteps(list.key, toggled(folded, wanted.group));
  }, [wanted]);
}

export function ListBySteps({ list, firstPage }) {
  const [showsDone, setShowsDone] = useState(false);
  const [showsLater, setShowsLater] = useState(false);
  const [addingTo, setAddingTo] = useState();
  const folded = foldedSteps(list.key);
  const args = {
    ...pageArgs(list, showsLater),
    folded,
    folded_tasks: foldedTasks(list.key),
    include_done: showsDone,
  };
  const { query, sections, showMore } = useSections("steps", args, { list, firstPage });
  useWantedTask(list, setShowsDone, setShowsLater);
  // In a list where nothing waits, "Ready" on every row would say nothing.
  const showReady = query.data?.any_waiting;
  const isEmpty = query.data?.sections.length === 0;
  const showCompleted = isFiltered()
    ? t("Show completed")
    : t("Show {n} completed", { n: list.done });
  const mayWrite = may("todo:write");

  function addTo(step) {
    setAddingTo(step);
    focusCapture();
  }

  /** A step is only the name that some tasks share, so it appears with its first task. */
  async function newStep() {
    const name = await askName({ title: t("New step") });
    if (!name) return;
    addTo(name);
    showToast(t("Type the first task of “{name}”.", { name }));
  }

  function heading({ name, done, total, is_later }, index) {
    if (is_later) {
      return html`<${LaterHeading} total=${total} isOpen=${args.show_later} setOpen=${setShowsLater} />`;
    }
    if (!name) return index > 0 && html`<h2 class="unnamed">${t("No step")}</h2>`;
    const toggleFolded = () => setFoldedSteps(list.key, toggled(folded, name));
    const buttons = html`<${IconButton} icon="pencil" label=${t("Rename the step")}
        onClick=${() => renameStep(list.key, name)} />
      <${IconButton} icon="plus" label=${t("Add to {place}", { place: name })}
        onClick=${() => addTo(name)} />`;
    return html`<h2>
        <button aria-expanded=${!folded.includes(name)} onClick=${toggleFolded}>
          <${Icon} name="chevron-down" /><span class="label">${name}</span>
        </button>
      </h2>
      <${Progress} done=${done} total=${total} />
      ${mayWrite && buttons}`;
  }

  return html`<${Capture} listKey=${list.key} step=${addingTo} onLeaveStep=${() => addTo(undefined)} />
    <${FilterBar} />
    <div class="scrollable page">
      <${QueryError} query=${query} />
      <${Rows} sections=${sections} heading=${heading} showReady=${showReady} />
      ${isEmpty && isFiltered() && html`<${NoMatch} />`}
      ${
        isEmpty &&
        !isFiltered() &&
        html`<${EmptyState} icon="check" title=${list.done ? t("All done") : t("Nothing here yet")}>
          ${mayWrite && html`<p>${t("Add a task above, or ask an agent to file its plan here.")}</p>`}
        <//>`
      }
      ${showMore}
      ${
        !showMore &&
        !query.error &&
        query.data &&
        html`<div class="list-footer">
          ${
            mayWrite &&
            html`<button class="text-button" onClick=${newStep}>
              <${Icon} name="layers" />${t("New step")}
            </button>`
          }
          ${
            list.done > 0 &&
            !args.filter.state &&
            html`<button class="text-button" onClick=${() => setShowsDone(!showsDone)}>
              ${showsDone ? t("Hide completed") : showCompleted}
            </button>`
          }
        </div>`
      }
    </div>`;
}

export function ListByState({ list }) {
  const [showsLater, setShowsLater] = useState(false);
  const args = pageArgs(list, showsLater);
  const { query, sections, showMore } = useSections("columns", args);
  const later = sections.filter((section) => section.is_later);
  const heading = ({ total }) =>
    html`<${LaterHeading} total=${total} isOpen=${args.show_later} setOpen=${setShowsLater} />`;
  return html`<${Capture} listKey=${list.key} />
    <${FilterBar} />
    <div class="scrollable page wide">
      <${QueryError} query=${query} />
      <${Columns} sections=${sections.filter((section) => !section.is_later)} />
      ${later.length > 0 && html`<${Rows} sections=${later} heading=${heading} />`}
      ${showMore}
    </div>`;
}
