// Choosing who drafts: a client on the server's machine, the model that is set, or the rules.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { t } from "../core/language.js";
import { upload } from "../core/server.js";
import { isOwner } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { useEffect, useState } from "../vendor/hooks.js";

export const RULES = "rules";

const titleOf = ({ key, title }) => (key === RULES ? t("Rules") : title);

function whereTextGoes({ key, service }) {
  if (key === RULES) return t("The text is sent nowhere else.");
  if (key === "model") return t("The text goes to {service}.", { service });
  if (!service) return t("The text goes to the provider of its model.");
  return t("The text goes to {service}, or the provider set in it.", { service });
}

/** Give `{drafters, chosen, choose}`. `choose` asks, has the answer remembered, and gives it. */
export function useDrafters() {
  const [found, setFound] = useState({ drafters: [] });
  useEffect(() => {
    // A draft meets the same refusal, and says so.
    if (isOwner()) upload("drafters", {}).then(setFound, () => {});
  }, []);

  async function choose(drafters = found.drafters) {
    const options = drafters.map((each) => ({
      label: titleOf(each),
      hint: whereTextGoes(each),
      value: each.key,
    }));
    const title = t("Who drafts the tasks?");
    const chosen = await pick({ title, options, className: "drafters" });
    if (chosen) {
      setFound({ drafters, chosen });
      upload("drafters", { choose: chosen }).catch(showRefusal);
    }
    return chosen;
  }
  return { ...found, choose };
}

export function DrafterButton({ drafters, chosen, choose, disabled }) {
  if (!drafters.length) return null;
  const usual = drafters.length === 1 ? RULES : null;
  const drafter = drafters.find(({ key }) => key === (chosen ?? usual));
  const label = drafter
    ? t("Draft with: {name}", { name: titleOf(drafter) })
    : t("Who drafts the tasks?");
  return html`<div class="drafter">
    <button class="button destination" disabled=${disabled} onClick=${() => choose()}>
      <span class="label">${label}</span><${Icon} name="chevron-down" />
    </button>
    ${drafter && html`<span class="hint">${whereTextGoes(drafter)}</span>`}
  </div>`;
}
