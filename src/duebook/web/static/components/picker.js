// The dialog that filters options as you type. The palette and every menu use it.

import { isComposing } from "../core/keyboard.js";
import { t } from "../core/language.js";
import { refusalMessage } from "../core/toasts.js";
import { useEffect, useMemo, useState } from "../vendor/hooks.js";
import { Dot, Icon, Keys } from "./basics.js";
import { Dialog, openDialog } from "./dialog.js";
import { html } from "./html.js";

/**
 * Give the `value` of the chosen option, or undefined. `options` is an array of `{label, value,
 * hint, icon, color, keys}` to filter, or a function that finds them for the typed text.
 */
export const pick = (props) => openDialog(Picker, props);

const withoutAccentsOrCase = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function matching(options, text) {
  const words = withoutAccentsOrCase(text).split(" ");
  const has = (option, word) =>
    withoutAccentsOrCase(`${option.label} ${option.hint ?? ""}`).includes(word);
  return options.filter((option) => words.every((word) => has(option, word)));
}

async function findOptions(options, text) {
  try {
    return { found: Array.isArray(options) ? matching(options, text) : await options(text) };
  } catch (refusal) {
    return { found: [], problem: refusalMessage(refusal) };
  }
}

function Picker({ title, placeholder = t("Type to filter"), initial = "", options, close }) {
  const [text, setText] = useState(initial);
  const [{ found, problem }, setResult] = useState({ found: [] });
  const [activeIndex, setActiveIndex] = useState(0);
  const pendingResult = useMemo(() => findOptions(options, text.trim()), [text]);
  useEffect(() => {
    let isCurrent = true;
    pendingResult.then((result) => {
      if (isCurrent) setResult(result);
    });
    return () => {
      isCurrent = false;
    };
  }, [pendingResult]);
  useEffect(() => {
    document.getElementById(`option-${activeIndex}`)?.scrollIntoView({ block: "nearest" });
  }, [activeIndex]);

  async function onKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isComposing(event) || !(step || event.key === "Enter")) return;
    event.preventDefault();
    // The options on screen may be those of an earlier keystroke.
    const latest = (await pendingResult).found;
    if (!latest.length) return;
    if (step) setActiveIndex((index) => (index + step + latest.length) % latest.length);
    else if (latest[activeIndex]) close(latest[activeIndex].value);
  }

  function onInput(event) {
    setText(event.target.value);
    setActiveIndex(0);
  }

  return html`<${Dialog} title=${title} className="picker" close=${close}>
    <input autofocus role="combobox" aria-label=${title} aria-controls="options"
      aria-expanded=${found.length > 0}
      aria-activedescendant=${found[activeIndex] && `option-${activeIndex}`}
      autocomplete="off" placeholder=${placeholder} value=${text} onInput=${onInput}
      onFocus=${(event) => event.target.select()} onKeyDown=${onKeyDown} />
    <div id="options" role="listbox" aria-label=${title} hidden=${!found.length}>
      ${found.map(
        (
          option,
          index,
        ) => html`<div id="option-${index}" role="option" aria-selected=${index === activeIndex}
          onPointerMove=${() => setActiveIndex(index)} onClick=${() => close(option.value)}>
          ${option.icon && html`<${Icon} name=${option.icon} />`}
          ${option.color && html`<${Dot} color=${option.color} />`}
          <span class="label">${option.label}</span>
          <span class="hint">${option.hint}</span>
          ${option.keys && html`<${Keys} keys=${option.keys} />`}
        </div>`,
      )}
    </div>
    ${!found.length && text && html`<p role="status">${problem ?? t("Nothing matches.")}</p>`}
  <//>`;
}
