// What a task needs from the person, at the top of its panel.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { useIsSteady } from "../components/steady.js";
import { t } from "../core/language.js";
import { needOf, versionOf } from "../tasks/verdicts.js";
import { NEED_ICONS, NeedButtons, NeedReply, NeedText, needInWords } from "./need.js";
import { hasUnsentReply } from "./reply-box.js";

const focusPanel = () => document.querySelector(".panel").focus();

function Need({ task, need, isSteady }) {
  const isOver = needOf(task) !== need;
  return html`<section class="need ${need}" aria-label=${t("Needs you")}>
    <p class="need-byline">
      <${Icon} name=${NEED_ICONS[need]} />
      ${isOver ? t("Dealt with or changed meanwhile") : needInWords(task)}
    </p>
    ${!isOver && html`<${NeedText} task=${task} />`}
    ${!isOver && html`<${NeedButtons} task=${task} disabled=${!isSteady} onSent=${focusPanel} />`}
    <${NeedReply} task=${task} need=${need} isOver=${isOver} onSent=${focusPanel} />
  </section>`;
}

/** A need that is over stays for as long as it holds typed text. */
export function Needs({ task }) {
  const isSteady = useIsSteady(versionOf(task), versionOf(task));
  return Object.keys(NEED_ICONS)
    .filter((need) => needOf(task) === need || hasUnsentReply(task, need))
    .map((need) => html`<${Need} key=${need} task=${task} need=${need} isSteady=${isSteady} />`);
}
