// The dialog that lists every keyboard shortcut.

import { Keys } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { commandsOf, groupNames, isOffered } from "../core/commands.js";
import { t } from "../core/language.js";

const Shortcut = ({ label, keys }) =>
  html`<div>
    <dt>${label()}</dt>
    <dd>${keys.map((shortcut) => html`<${Keys} keys=${shortcut} />`)}</dd>
  </div>`;

function ShortcutGroup({ group, name }) {
  const commands = commandsOf(group).filter(
    (command) => command.keys.length > 0 && isOffered(command),
  );
  if (!commands.length) return null;
  return html`<section>
    <h3>${name}</h3>
    <dl>${commands.map((command) => html`<${Shortcut} ...${command} />`)}</dl>
  </section>`;
}

function Help({ close }) {
  const groups = Object.entries(groupNames());
  return html`<${Dialog} title=${t("Keyboard shortcuts")} className="help" close=${close}>
    <div tabindex="0" autofocus>
      <div class="groups">
        ${groups.map(([group, name]) => html`<${ShortcutGroup} group=${group} name=${name} />`)}
      </div>
    </div>
  <//>`;
}

export const showHelp = () => openDialog(Help);
