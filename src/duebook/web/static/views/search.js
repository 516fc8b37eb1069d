// Search and the archive: tasks of all lists, filtered by words.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { EmptyState, Header, QueryError } from "../components/page.js";
import { TextBox } from "../components/text-box.js";
import { isComposing } from "../core/keyboard.js";
import { t } from "../core/language.js";
import { state } from "../core/state.js";
import { Rows } from "../tasks/layouts.js";
import { useSections } from "../tasks/sections.js";
import { moveCursor } from "../tasks/selection.js";
import { useState } from "../vendor/hooks.js";

function moveToResults(event) {
  if (event.key !== "ArrowDown" || isComposing(event)) return;
  event.preventDefault();
  moveCursor(0);
}

/** `focused` is the route, so that going to Search again puts the focus back in the box. */
function SearchResults({ title, icon, args, emptyTitle }) {
  const [search, setSearch] = useState("");
  const { query, sections, isEmpty, showMore } = useSections("tasks", {
    ...args,
    search,
    brief: true,
  });
  const emptyText = search ? t("Nothing matches.") : emptyTitle;
  return html`<${Header} title=${title} icon=${html`<${Icon} name=${icon} />`} />
    <div class="search" onKeyDown=${moveToResults}>
      <${Icon} name="search" />
      <${TextBox} label=${t("Search")} placeholder=${t("Words in a title, description or note")}
        focused=${!args.archived && state.route} value=${search} onEnter=${() => moveCursor(0)}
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
