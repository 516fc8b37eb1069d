// Loading more rows as the person scrolls.

import { t } from "../core/language.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { html } from "./html.js";

/**
 * Give `[limit, showMore, loadMore]`: how many rows to load, a button that doubles that once it is
 * in sight, and the function that it calls.
 */
export function usePaging(firstLimit) {
  const [limit, setLimit] = useState(firstLimit);
  const loadMore = () => setLimit(limit * 2);
  return [limit, html`<${ShowMore} key=${limit} loadMore=${loadMore} />`, loadMore];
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
