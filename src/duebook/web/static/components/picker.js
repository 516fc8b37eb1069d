// The dialog that filters options as you type. The palette and every menu use it.

import { draftOf, setDraft } from "../core/drafts.js";
import { isComposing } from "../core/keyboard.js";
import { t } from "../core/language.js";
import { withRetries } from "../core/requests.js";
import { showRefusal } from "../core/toasts.js";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { Dot, Icon, Keys } from "./basics.js";
import { Dialog, openDialog } from "./dialog.js";
import { html } from "./html.js";
import { Problem } from "./problems.js";
import { Unsaved } from "./unsaved.js";

/**
 * Give the `value` of the chosen option, or undefined. `options` is an array of `{label, value,
 * hint, icon, color, keys}` to filter, or a function that finds them for the typed text.
 *
 * With `save(value)`, a write with `silentRefusal`, the dialog stays until that is accepted, and
 * gives its outcome. With `draft`, a name, the text is kept if the page closes first.
 */
export async function pick(props) {
  const answer = await openDialog(Picker, props);
  if (props.draft) setDraft(props.draft, null);
  return answer;
}

const withoutAccentsOrCase = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function matching(options, text) {
  const words = withoutAccentsOrCase(text).split(" ");
  const has = (option, word) =>
    withoutAccentsOrCase(`${option.label} ${option.hint ?? ""}`).includes(word);
  return options.filter((option) => words.every((word) => has(option, word)));
}

/** Give `{text, found, refusal}`. */
async function findOptions(options, text) {
  if (Array.isArray(options)) return { text, found: matching(options, text.trim()) };
  try {
    return { text, found: await withRetries(() => options(text.trim())) };
  } catch (refusal) {
    return { text, found: [], refusal };
  }
}

/** Give `[shown, pending]`: the result on screen, and a promise of the one for this text. */
function useOptions(options, text) {
  const [shown, setShown] = useState({ found: [] });
  const pending = useMemo(() => findOptions(options, text), [text]);
  useLayoutEffect(() => {
    let isCurrent = true;
    pending.then((result) => {
      if (isCurrent) setShown(result);
    });
    return () => {
      isCurrent = false;
    };
  }, [pending]);
  return [shown, pending];
}

/** Give `[choose, refusal, clearRefusal]`. Only the first of two quick choices counts. */
function useChoice(save, close) {
  const [refusal, setRefusal] = useState(null);
  const status = useRef("asking");
  useLayoutEffect(
    () => () => {
      status.current = "closed";
    },
    [],
  );
  async function choose(value) {
    if (status.current !== "asking") return;
    if (!save) return close(value);
    status.current = "saving";
    const outcome = await save(value);
    if (status.current === "closed") return outcome.refusal && showRefusal(outcome.refusal);
    if (!outcome.refusal) return close(outcome);
    status.current = "asking";
    setRefusal(outcome.refusal);
  }
  return [choose, refusal, () => setRefusal(null)];
}

function Picker({
  title,
  placeholder = t("Type to filter"),
  initial = "",
  options,
  draft,
  save,
  className = "",
  close,
}) {
  const [kept] = useState(draftOf(draft));
  const [text, setText] = useState(kept ?? initial);
  const [shown, pending] = useOptions(options, text);
  const [choose, refusal, clearRefusal] = useChoice(save, close);
  const [activeIndex, setActiveIndex] = useState(0);
  const active = useRef(0); // for keys that wait for their options
  const { found } = shown;
  const isCurrent = shown.text === text;
  useEffect(() => {
    document.getElementById(`option-${activeIndex}`)?.scrollIntoView({ block: "nearest" });
  }, [activeIndex]);

  function activate(index) {
    active.current = index;
    setActiveIndex(index);
  }

  async function onKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isComposing(event) || !(step || event.key === "Enter")) return;
    event.preventDefault();
    // The options on screen may be those of an earlier keystroke.
    const latest = (await pending).found;
    if (!latest.length) return;
    if (step) activate((active.current + step + latest.length) % latest.length);
    else if (latest[active.current]) choose(latest[active.current].value);
  }

  function onInput({ target: { value } }) {
    if (draft) setDraft(draft, value);
    setText(value);
    activate(0);
    clearRefusal();
  }

  const isFruitless = text && isCurrent && !found.length && !shown.refusal;
  return html`<${Dialog} title=${title} className="picker ${className}" close=${close}>
    <input autofocus role="combobox" aria-label=${title} aria-controls="options"
      aria-expanded=${found.length > 0}
      aria-activedescendant=${found[activeIndex] && `option-${activeIndex}`}
      autocomplete="off" placeholder=${placeholder} value=${text} onInput=${onInput}
      onFocus=${(event) => event.target.select()} onKeyDown=${onKeyDown} />
    <${Unsaved} draft=${{ isUnsaved: text === kept }} />
    <${Problem} refusal=${refusal ?? (isCurrent && shown.refusal)} />
    <div id="options" role="listbox" aria-label=${title} aria-busy=${!isCurrent} hidden=${!found.length}>
      ${found.map(
        (
          option,
          index,
        ) => html`<div id="option-${index}" role="option" aria-selected=${index === activeIndex}
          onPointerMove=${() => isCurrent && activate(index)} onClick=${() => choose(option.value)}>
          ${option.icon && html`<${Icon} name=${option.icon} />`}
          ${option.color && html`<${Dot} color=${option.color} />`}
          <span class="label">${option.label}</span>
          <span class="hint">${option.hint}</span>
          ${option.keys && html`<${Keys} keys=${option.keys} />`}
        </div>`,
      )}
    </div>
    ${isFruitless && html`<p role="status">${t("Nothing matches.")}</p>`}
  <//>`;
}
