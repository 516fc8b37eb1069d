// Getting a file from the person, and choosing where its tasks go.

import { Dot, html, Icon } from "../components/basics.js";
import { matching, pick } from "../components/picker.js";
import { t } from "../core/language.js";
import { projectNames } from "../core/state.js";
import { listOptions } from "../tasks/lists.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";

export function chooseFile(take) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.addEventListener("change", () => take(input.files[0]));
  input.click();
}

/** Give `take` the files that are dropped on the page, unless it is null. */
export function useDrop(take) {
  const latest = useRef(null);
  latest.current = take;
  useLayoutEffect(() => {
    const ended = new AbortController();
    const follow = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault(); // the browser would leave the board for the file
      if (!latest.current) return;
      document.body.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") latest.current([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, follow, ended);
    return () => ended.abort();
  }, []);
}

/** `{project, list, label, color}`, where `list` is a list's key, a new name, or none. */
export const placeOf = ({ project, key, name, color }) => ({
  project,
  list: key,
  label: name,
  color,
});

/** A button for choosing a list or naming a new one. `others` are places to offer first. */
export function Place({ place, onChange, others = [] }) {
  const offer = (it) => ({ ...it, hint: it.project, value: it });
  const known = [...others, ...listOptions().map((it) => placeOf(it.value))].map(offer);
  const owners = [...new Set([place.project, ...projectNames(), null])];
  const named = (list) => (project) =>
    offer({ project, list, label: t("New list: {name}", { name: list }), icon: "plus" });
  const options = (text) => [...matching(known, text), ...(text ? owners.map(named(text)) : [])];
  async function choose() {
    const chosen = await pick({
      title: t("List"),
      placeholder: t("A list, or a new name"),
      options,
    });
    if (chosen) onChange(chosen);
  }
  return html`<button class="button place" title=${t("Choose a list")} onClick=${choose}>
    ${place.color ? html`<${Dot} color=${place.color} />` : html`<${Icon} name=${place.icon} />`}
    <span class="label">${place.label}</span>
    ${place.project && html`<span class="hint label">${place.project}</span>`}
    <${Icon} name="chevron-down" />
  </button>`;
}
