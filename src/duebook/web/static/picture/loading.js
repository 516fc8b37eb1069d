// The picture's layout library is large, so it is fetched when a picture is first wanted.

import { html } from "../components/html.js";
import { t } from "../core/language.js";
import { redraw } from "../core/state.js";
import { useEffect, useState } from "../vendor/hooks.js";

let Picture = null;

export function ListAsPicture({ list }) {
  const [hasFailed, setHasFailed] = useState(false);
  useEffect(() => {
    function show(module) {
      Picture = module.Picture;
      redraw();
    }
    import("./picture.js").then(show, () => setHasFailed(true));
  }, []);
  if (Picture) return html`<${Picture} list=${list} />`;
  // A browser does not ask twice for a module that it could not fetch.
  const problem = t("The picture could not be loaded. Reload the page.");
  return hasFailed && html`<p class="problem page" role="alert">${problem}</p>`;
}
