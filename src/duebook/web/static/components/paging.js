// Loading more rows as the person scrolls.

import { t } from "../core/language.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { html } from "./html.js";

/** Give `[limit, showMore]`: how many rows to load, and a button that doubles it once in sight. */
export function usePaging(firstLimit) {
  const [limit, setLimit] = useState(firstLimit);
  return [limit, html`<${ShowMore} key=${limit} loadMore=${() => setLimit(limit * 2)} />`];
}

function ShowMore({ loadMore }) {
  const button = useRef(null);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => {
      if (entry.isIntersecting) loadMore();
    });
    observer.observe(button.current);
    return () => observer.disconnect();
  }, []);
  return html`<button ref=${button} class="text-button" onClick=${loadMore}>${t("Show more")}</button>`;
}
