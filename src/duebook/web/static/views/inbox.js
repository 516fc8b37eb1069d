// Needs you: the questions, the work to review and the lapsed claims of all projects.

import { Dot, Icon } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { EmptyState, Header } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { singleClick } from "../core/clicks.js";
import { t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { listOf, listPathOf } from "../core/state.js";
import { undoAction } from "../core/writes.js";
import { beginReplyAtLetter, currentItem, moveOn, pointAt, useAsShown } from "../inbox/cursor.js";
import { isClearable, useItems } from "../inbox/items.js";
import { NEED_ICONS, NeedButtons, NeedReply, NeedText, needInWords } from "../inbox/need.js";
import { TaskId } from "../tasks/status.js";
import { needOf, verdicts } from "../tasks/verdicts.js";

/** It takes the byline's place, so that the card keeps its height. */
function Verdict({ version }) {
  const { words = t("Dealt with or changed meanwhile"), action } = verdicts.get(version) ?? {};
  const undo = singleClick(() => undoAction(action));
  return html`<span class="label verdict">${words}</span>
    ${action && html`<button class="link" onClick=${undo}>${t("Undo")}</button>`}`;
}

function Card({ item, isCurrent, isTabStop }) {
  const { task, version, isOver } = item;
  const need = needOf(task);
  const list = listOf(task.list_key);
  const onSent = (event) => moveOn(item, event);
  const open = () => enterTask(task.id);
  return html`<article class=${classes(`need ${need}`, { over: isOver })} aria-label=${task.text}
    data-version=${version} tabindex=${isTabStop ? 0 : -1} aria-current=${isCurrent}
    onFocusIn=${() => pointAt(item)} onKeyDown=${beginReplyAtLetter}>
    <header>
      <h2><button onClick=${open}>${task.text}</button></h2>
      <span class="list-name">
        <${Dot} color=${list?.color} />
        <span class="label">${listPathOf(task)}</span>
      </span>
      <${TaskId} task=${task} />
    </header>
    <p class="need-byline">
      <${Icon} name=${isOver ? "check" : NEED_ICONS[need]} />
      ${isOver ? html`<${Verdict} version=${version} />` : html`<span class="label">${needInWords(task)}</span>`}
    </p>
    <${NeedText} task=${task} />
    <${NeedButtons} task=${task} disabled=${isOver} onSent=${onSent}>
      ${need === "review" && html`<button class="button" onClick=${open}>${t("See the changes")}</button>`}
    <//>
    <${NeedReply} task=${task} need=${need} isOver=${isOver} onSent=${onSent} />
  </article>`;
}

const NothingWaits = () =>
  html`<${EmptyState} icon="inbox" title=${t("Nothing needs you")}>
    <p>${t("Questions from agents, work to review and lapsed claims come here.")}</p>
  <//>`;

export function InboxView() {
  const { query, items, clear, showMore } = useItems();
  useAsShown(items);
  const current = currentItem();
  const card = (item) =>
    html`<${Card} key=${item.version} item=${item} isCurrent=${item === current}
      isTabStop=${item === (current ?? items[0])} />`;
  return html`<${Header} title=${t("Needs you")} icon=${html`<${Icon} name="inbox" />`}>
      ${
        items.some(isClearable) &&
        html`<button class="text-button" onClick=${clear}>${t("Hide what is dealt with")}</button>`
      }
    <//>
    <div class="scrollable page inbox">
      <${QueryError} query=${query} />
      <div>${items.map(card)}</div>
      ${query.data?.needing.length === 0 && !showMore && html`<${NothingWaits} />`}
      ${showMore}
    </div>`;
}
