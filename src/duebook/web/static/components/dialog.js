// Modal dialogs. `await openDialog(Component, props)` gives what the component passes to `close`.

import { t } from "../core/language.js";
import { setState, state } from "../core/state.js";
import { releaseKeysIfFinished } from "../core/typing.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { IconButton } from "./basics.js";
import { html } from "./html.js";

export function openDialog(Component, props = {}) {
  return new Promise((resolve) => {
    const close = (answer) => {
      releaseKeysIfFinished();
      setState({ dialogs: state.dialogs.filter((other) => other.close !== close) });
      resolve(answer);
    };
    setState({ dialogs: [...state.dialogs, { Component, props, close }] });
  });
}

export const Dialogs = () =>
  state.dialogs.map(
    ({ Component, props, close }) => html`<${Component} key=${close} ...${props} close=${close} />`,
  );

/** The frame of a dialog. With `holdsText`, a click outside does not close it. */
export function Dialog({ title, className = "", holdsText, close, children }) {
  const dialog = useRef(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    return () => element.close(); // which gives the focus back
  }, []);
  function onClick(event) {
    const isOnBackdrop = event.target === dialog.current;
    if (isOnBackdrop && !holdsText) close();
  }
  return html`<dialog ref=${dialog} class=${className} aria-label=${title} onCancel=${() => close()}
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

/** Ask before an action that cannot be undone. It gives true if the person agrees. */
export const askToConfirm = (props) => openDialog(Confirm, props);
