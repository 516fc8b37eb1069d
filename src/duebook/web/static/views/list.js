// The pages of the To-do: a list, Today, a search and the archive.

import {
  Dot,
  Empty,
  Header,
  html,
  Icon,
  IconButton,
  Problem,
  Progress,
  Switch,
} from "../components/basics.js";
import { TextBox } from "../components/field.js";
import { isComposing } from "../core/commands.js";
import { format, today } from "../core/dates.js";
import { t } from "../core/language.js";
import { go, redirect } from "../core/route.js";
import { listOf, prefer, preferences, state, toggled } from "../core/state.js";
import { openMenu } from "../shell/palette.js";
import { Capture, focusCapture } from "../tasks/capture.js";
import { chooseDue } from "../tasks/choices.js";
import { Columns, Rows, useSections } from "../tasks/sections.js";
import { moveCursor } from "../tasks/selection.js";
import { renameStep } from "../tasks/steps.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { TodaysEvents } from "./agenda.js";

export function List() {
  const [, key, layout = "rows"] = state.route;
  const list = listOf(key);
  // It was here a moment ago, as when its creation is undone.
  const isGone = !list && state.lastList === key;
  useLayoutEffect(() => {
    if (!isGone) return;
    state.lastList = null;
    redirect("today");
  }, [isGone]);
  if (!list)
    return html`<${Header} title=${t("List")} /><${Empty} icon="list" title=${t("No such list")} />`;
  state.lastList = key;
  const total = list.open + list.done;
  return html`<${Header} title=${list.name} mark=${html`<${Dot} color=${list.color} />`}
      detail=${html`${list.project && html`<span>${list.project}</span>`}
        ${total > 0 && html`<${Progress} done=${list.done} total=${total} />`}`}>
      <${Switch} options=${{ rows: t("Rows"), columns: t("Columns") }} value=${layout}
        onChange=${(chosen) => go("list", key, ...(chosen === "rows" ? [] : [chosen]))} />
      <${IconButton} icon="ellipsis" label=${t("List menu")} onClick=${() => openMenu("list")} />
    <//>
    <${layout === "rows" ? Steps : Flow} list=${list} />`;
}

function Steps({ list }) {
  const [withDone, setWithDone] = useState(false);
  const [addingTo, setAddingTo] = useState(null);
  const folded = preferences.folded[list.key] ?? [];
  const args = { list: list.key, folded, include_done: withDone };
  const { query, sections, more } = useSections("steps", args, list);

  function heading({ name, done, total }, place) {
    if (!name) return place > 0 && html`<h2 class="unnamed">${t("No step")}</h2>`;
    const fold = () =>
      prefer({ folded: { ...preferences.folded, [list.key]: toggled(folded, name) } });
    const addHere = () => {
      setAddingTo(name);
      focusCapture();
    };
    return html`<h2>
        <button aria-expanded=${!folded.includes(name)} onClick=${fold}>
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
    <div class="scrolls page">
      <${Problem} query=${query} />
      <${Rows} sections=${sections} heading=${heading} />
      ${
        query.data?.sections.length === 0 &&
        html`<${Empty} icon="check" title=${list.done ? t("All done") : t("Nothing here yet")}>
          <p>${t("Add a task above, or ask an agent to file its plan here.")}</p>
        <//>`
      }
      ${more}
      ${
        list.done > 0 &&
        !more &&
        html`<button class="quiet" onClick=${() => setWithDone(!withDone)}>
          ${withDone ? t("Hide the done") : t("Show {n} done", { n: list.done })}
        </button>`
      }
    </div>`;
}

function Flow({ list }) {
  const { query, sections, more } = useSections("columns", { list: list.key });
  return html`<${Capture} list=${list} />
    <div class="scrolls page wide">
      <${Problem} query=${query} /><${Columns} sections=${sections} />${more}
    </div>`;
}

function todayHeading({ name, tasks }) {
  const names = {
    overdue: t("From earlier days"),
    due: t("Due today"),
    claimed: t("In progress"),
    pinned: t("Pinned"),
  };
  const reschedule = html`<button class="link" onClick=${() => chooseDue(tasks)}>
    ${t("Reschedule")}
  </button>`;
  return html`<h2>${names[name]}</h2>${name === "overdue" && reschedule}`;
}

const Welcome = () =>
  html`<${Empty} icon="bot" title=${t("Connect an agent")}>
    <p>${t("Run this in a terminal, then ask your agent to file its plan in duebook.")}</p>
    <code class="command">duebook connect</code>
    <p>${t("The plan appears here as it lands.")}</p>
  <//>`;

const Clear = () =>
  html`<${Empty} icon="star" title=${t("Nothing is due today")}>
    <p>${t("Pin a task or give it a date, and it shows here.")}</p>
  <//>`;

export function Today() {
  const { query, sections, isEmpty, more } = useSections("today");
  const isNew = state.lists.every((list) => list.open + list.done + list.archived === 0);
  const day = format(today(), { weekday: "long", day: "numeric", month: "long" });
  const own = state.lists.find((list) => list.builtin === "wip");
  return html`<${Header} title=${t("Today")} mark=${html`<${Icon} name="star" />`} detail=${day} />
    ${own && html`<${Capture} list=${own} due=${today()} />`}
    <div class="scrolls page">
      <${Problem} query=${query} />
      <${TodaysEvents} />
      <${Rows} sections=${sections} heading=${todayHeading} day=${today()} />
      ${isEmpty && html`<${isNew ? Welcome : Clear} />`}${more}
    </div>`;
}

function toResults(event) {
  if (event.key !== "ArrowDown" || isComposing(event)) return;
  event.preventDefault();
  moveCursor(0);
}

function Found({ title, icon, args, nothing }) {
  const [search, setSearch] = useState("");
  const { query, sections, isEmpty, more } = useSections("tasks", { ...args, search, brief: true });
  return html`<${Header} title=${title} mark=${html`<${Icon} name=${icon} />`} />
    <div class="search" onKeyDown=${toResults}>
      <${Icon} name="search" />
      <${TextBox} label=${t("Search")} placeholder=${t("Words in a title, description or note")}
        focused=${!args.archived && state.route} value=${search} onEnter=${() => moveCursor(0)}
        onInput=${(event) => setSearch(event.target.value)} />
    </div>
    <div class="scrolls page">
      <${Problem} query=${query} />
      <${Rows} sections=${sections} />
      ${isEmpty && html`<${Empty} icon=${icon} title=${search ? t("Nothing matches.") : nothing} />`}
      ${more}
    </div>`;
}

export const Search = () =>
  html`<${Found} title=${t("Search")} icon="search" args=${{ include_done: true }}
    nothing=${t("Nothing here yet")} />`;

export const Archive = () =>
  html`<${Found} title=${t("Archive")} icon="archive" args=${{ archived: true }}
    nothing=${t("Removed tasks wait here until you restore or delete them.")} />`;
