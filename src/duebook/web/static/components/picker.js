// Choosing by typing: the palette, and every menu.

import { isComposing } from "../core/commands.js";
import { t } from "../core/language.js";
import { explain } from "../core/writes.js";
import { useEffect, useMemo, useState } from "../vendor/hooks.js";
import { Dot, html, Icon, Keys } from "./basics.js";
import { Dialog, openDialog } from "./dialog.js";

/**
 * The `value` of the chosen option, or undefined. `options` is an array of `{label, value, hint,
 * icon, color, keys}` to filter, or a function that finds them for the typed text.
 */
export const pick = (props) => openDialog(Picker, props);

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function matching(options, text) {
  const words = plain(text).split(" ");
  const has = (option, word) => plain(`${option.label} ${option.hint ?? ""}`).includes(word);
  return options.filter((option) => words.every((word) => has(option, word)));
}

async function find(options, text) {
  try {
    return { found: Array.isArray(options) ? matching(options, text) : await options(text) };
  } catch (refusal) {
    return { found: [], problem: explain(refusal) };
  }
}

function Picker({ title, placeholder = t("Type to filter"), initial = "", options, close }) {
  const [text, setText] = useState(initial);
  const [{ found, problem }, setShown] = useState({ found: [] });
  const [place, setPlace] = useState(0);
  const finding = useMemo(() => find(options, text.trim()), [text]);
  useEffect(() => {
    let wanted = true;
    finding.then((shown) => wanted && setShown(shown));
    return () => {
      wanted = false;
    };
  }, [finding]);
  useEffect(() => {
    document.getElementById(`option-${place}`)?.scrollIntoView({ block: "nearest" });
  }, [place]);

  async function onKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isComposing(event) || !(step || event.key === "Enter")) return;
    event.preventDefault();
    const options = (await finding).found; // those on screen may be of an earlier keystroke
    if (step) setPlace((now) => (now + step + options.length) % options.length || 0);
    else if (options[place]) close(options[place].value);
  }

  function onInput(event) {
    setText(event.target.value);
    setPlace(0);
  }

  return html`<${Dialog} title=${title} kind="picker" close=${close}>
    <input autofocus role="combobox" aria-label=${title} aria-controls="options"
      aria-expanded=${found.length > 0} aria-activedescendant=${found[place] && `option-${place}`}
      autocomplete="off" placeholder=${placeholder} value=${text} onInput=${onInput}
      onFocus=${(event) => event.target.select()} onKeyDown=${onKeyDown} />
    <div id="options" role="listbox" aria-label=${title} hidden=${!found.length}>
      ${found.map(
        (option, n) => html`<div id="option-${n}" role="option" aria-selected=${n === place}
          onPointerMove=${() => setPlace(n)} onClick=${() => close(option.value)}>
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
