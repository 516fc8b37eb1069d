// A task's `url`, as a link that names where it leads.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";

/** An address that is not `http` or `https` is shown as text, and leads nowhere. */
export function WebLink({ url, ...rest }) {
  const address = URL.canParse(url) ? new URL(url) : null;
  if (!["http:", "https:"].includes(address?.protocol)) {
    return html`<span class="web-link"><span class="label">${url}</span></span>`;
  }
  return html`<a class="web-link" href=${address.href} title=${address.href} target="_blank"
    rel="noopener noreferrer" draggable=${false} ...${rest}>
    <${Icon} name="external-link" /><span class="label">${address.host.replace(/^www\./, "")}</span>
  </a>`;
}
