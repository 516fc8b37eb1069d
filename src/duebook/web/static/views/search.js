// Search and the archive: tasks of all lists, filtered by words.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { EmptyState, Header } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { TextBox } from "../components/text-box.js";
import { isComposing } from "../core/keyboard.js";
import { t } from "../core/language.js";
import { untilCurrent } from "../core/queries.js";
import { address } from "../core/route.js";
import { setState, state } from "../core/state.js";
import { Rows } from "../tasks/layouts.js";
import { useSections } from "../tasks/sections.js";
import { moveCursor } from "../tasks/selection.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";

const wordsInRoute = () => new URLSearchParams(state.route[1]).get("q") ?? "";

/** As `useState`, for words that the address keeps, as in #/search/q=plan. */
function useWordsInAddress() {
  const [words, setWords] = useState(wordsInRoute);
  useLayoutEffect(() => setWords(wordsInRoute()), [state.route]);
  function keep(typed) {
    setWords(typed);
    // The route is left as it is, since a new one would draw the view, and its box, anew.
    const parameters = typed ? [new URLSearchParams({ q: typed })] : [];
    history.replaceState(history.state, "", address(state.route[0], ...parameters));
  }
  return [words, keep];
}

/** Go to the first result of what is in the box, unless the person has moved on before it comes. */
async function moveToResults(query) {
  const box = document.activeElement;
  const typed = box.value;
  const isAnswered = await untilCurrent(query);
  if (!isAnswered || document.activeElement !== box || box.value !== typed) return;
  setState({ cursor: null });
  moveCursor(0);
}

/** `focused` is the route, so that going to Search again puts the focus back in the box. */
function SearchResults({ title, icon, args, emptyTitle }) {
  const [search, setSearch] = useWordsInAddress();
  const { query, sections, isEmpty, showMore } = useSections("tasks", {
    ...args,
    search,
    brief: true,
  });

  function onKeyDown(event) {
    if (event.key !== "ArrowDown" || isComposing(event)) return;
    event.preventDefault();
    moveToResults(query);
  }

  const emptyText = search ? t("Nothing matches.") : emptyTitle;
  return html`<${Header} title=${title} icon=${html`<${Icon} name=${icon} />`} />
    <div class="search" onKeyDown=${onKeyDown}>
      <${Icon} name="search" />
      <${TextBox} label=${t("Search")} placeholder=${t("Words, #tag or t12")}
        focused=${!args.archived && state.route} value=${search} onEnter=${() => moveToResults(query)}
        onInput=${(event) => setSearch(event.target.value)} />
    </div>
    <div class="scrollable page">
      <${QueryError} query=${query} />
      <${Rows} sections=${sections} />
      ${isEmpty && html`<${EmptyState} icon=${icon} title=${emptyText} />`}
      ${showMore}
    </div>`;
}

export const SearchView = () =>
  html`<${SearchResults} title=${t("Search")} icon="search" args=${{ include_done: true }}
    emptyTitle=${t("Nothing here yet")} />`;

export const ArchiveView = () =>
  html`<${SearchResults} title=${t("Archive")} icon="archive" args=${{ archived: true }}
    emptyTitle=${t("Removed tasks wait here until you restore or delete them.")} />`;
