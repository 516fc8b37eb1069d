// Modal dialogs. `await openDialog(Component, props)` gives what the component passes to `close`.

import { t } from "../core/language.js";
import { set, state } from "../core/state.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { html, IconButton } from "./basics.js";

export function openDialog(Component, props = {}) {
  return new Promise((resolve) => {
    const close = (answer) => {
      set({ dialogs: state.dialogs.filter((other) => other.close !== close) });
      resolve(answer);
    };
    set({ dialogs: [...state.dialogs, { Component, props, close }] });
  });
}

export const Dialogs = () =>
  state.dialogs.map(
    ({ Component, props, close }) => html`<${Component} key=${close} ...${props} close=${close} />`,
  );

/** The frame of a dialog. One that `holdsText` is not closed by a stray click beside it. */
export function Dialog({ title, kind = "", holdsText, close, children }) {
  const dialog = useRef(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    return () => element.close(); // which gives the focus back
  }, []);
  const onClick = (event) => event.target === dialog.current && !holdsText && close();
  return html`<dialog ref=${dialog} class=${kind} aria-label=${title} onCancel=${() => close()}
    onClick=${onClick}>
    <header>
      <h2>${title}</h2>
      <${IconButton} icon="x" label=${t("Close")} onClick=${() => close()} />
    </header>
    ${children}
  </dialog>`;
}

const Confirm = ({ title, text, action, close }) =>
  html`<${Dialog} title=${title} close=${close}>
    <p>${text}</p>
    <footer>
      <button class="button" autofocus onClick=${() => close()}>${t("Cancel")}</button>
      <button class="button danger" onClick=${() => close(true)}>${action}</button>
    </footer>
  <//>`;

/** For what cannot be undone. */
export const confirm = (props) => openDialog(Confirm, props);
