// One list, as rows under its steps or as columns.

import { Dot, Icon, IconButton, Progress, SegmentedControl } from "../components/basics.js";
import { html } from "../components/html.js";
import { openMenu } from "../components/menu.js";
import { EmptyState, Header, QueryError } from "../components/page.js";
import { t } from "../core/language.js";
import { redirect } from "../core/route.js";
import { listOf, preferences, setPreferences, state, toggled } from "../core/state.js";
import { Capture, focusCapture } from "../tasks/capture.js";
import { Columns, Rows } from "../tasks/layouts.js";
import { showList } from "../tasks/lists.js";
import { useSections } from "../tasks/sections.js";
import { renameStep } from "../tasks/steps.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";

export function ListView() {
  const [, key, layout = "rows"] = state.route;
  const list = listOf(key);
  // The open list was removed, or its creation was undone.
  const isGone = !list && state.lastList === key;
  useLayoutEffect(() => {
    if (!isGone) return;
    state.lastList = null;
    redirect("today");
  }, [isGone]);
  if (!list) {
    return html`<${Header} title=${t("List")} />
      <${EmptyState} icon="list" title=${t("List not found")} />`;
  }
  state.lastList = key;
  const total = list.open + list.done;
  return html`<${Header} title=${list.name} icon=${html`<${Dot} color=${list.color} />`}
      detail=${html`${list.project && html`<span>${list.project}</span>`}
        ${total > 0 && html`<${Progress} done=${list.done} total=${total} />`}`}>
      <${SegmentedControl} options=${{ rows: t("Rows"), columns: t("Columns") }} value=${layout}
        onChange=${(chosen) => showList(key, chosen)} />
      <${IconButton} icon="ellipsis" label=${t("List menu")} onClick=${() => openMenu("list")} />
    <//>
    <${layout === "rows" ? ListBySteps : ListByState} list=${list} />`;
}

function ListBySteps({ list }) {
  const [showsDone, setShowsDone] = useState(false);
  const [addingTo, setAddingTo] = useState(null);
  const folded = preferences.folded[list.key] ?? [];
  const args = { list: list.key, folded, include_done: showsDone };
  const { query, sections, showMore } = useSections("steps", args, list);
  // In a list where nothing waits, "Ready" on every row would say nothing.
  const showReady = query.data?.any_waiting;

  function heading({ name, done, total }, index) {
    if (!name) return index > 0 && html`<h2 class="unnamed">${t("No step")}</h2>`;
    const toggleFolded = () =>
      setPreferences({ folded: { ...preferences.folded, [list.key]: toggled(folded, name) } });
    const addHere = () => {
      setAddingTo(name);
      focusCapture();
    };
    return html`<h2>
        <button aria-expanded=${!folded.includes(name)} onClick=${toggleFolded}>
          <${Icon} name="chevron-down" /><span class="label">${name}</span>
        </button>
      </h2>
      <${Progress} done=${done} total=${total} />
      <${IconButton} icon="pencil" label=${t("Rename the step")}
        onClick=${() => renameStep(list.key, name)} />
      <${IconButton} icon="plus" label=${t("Add to {place}", { place: name })} onClick=${addHere} />`;
  }

  return html`<${Capture} list=${list} step=${sections.findLast((step) => step.name === addingTo)}
      onLeaveStep=${() => setAddingTo(null)} />
    <div class="scrollable page">
      <${QueryError} query=${query} />
      <${Rows} sections=${sections} heading=${heading} showReady=${showReady} />
      ${
        query.data?.sections.length === 0 &&
        html`<${EmptyState} icon="check" title=${list.done ? t("All done") : t("Nothing here yet")}>
          <p>${t("Add a task above, or ask an agent to file its plan here.")}</p>
        <//>`
      }
      ${showMore}
      ${
        list.done > 0 &&
        !showMore &&
        html`<button class="text-button" onClick=${() => setShowsDone(!showsDone)}>
          ${showsDone ? t("Hide completed") : t("Show {n} completed", { n: list.done })}
        </button>`
      }
    </div>`;
}

function ListByState({ list }) {
  const { query, sections, showMore } = useSections("columns", { list: list.key });
  return html`<${Capture} list=${list} />
    <div class="scrollable page wide">
      <${QueryError} query=${query} /><${Columns} sections=${sections} />${showMore}
    </div>`;
}
