// One list, in the layout that its address names.

import { Icon, IconButton, SegmentedControl } from "../components/basics.js";
import { html } from "../components/html.js";
import { openMenu } from "../components/menu.js";
import { EmptyState, Header } from "../components/page.js";
import { draftOf } from "../core/drafts.js";
import { t } from "../core/language.js";
import { redirect } from "../core/route.js";
import { listOf, state } from "../core/state.js";
import { isTyping } from "../core/typing.js";
import { Picture } from "../picture/picture.js";
import { Capture } from "../tasks/capture.js";
import { chooseFilter } from "../tasks/filter.js";
import { currentLayout, showLayout } from "../tasks/list-address.js";
import { unsavedAbout } from "../tasks/unsaved.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { ListByState, ListBySteps, ListHeader } from "./list-layouts.js";

/**
 * Give the list with this key. If it is removed, or its creation is undone, go to Today, unless
 * the person is typing: then the view stays, with the list as it last was.
 */
function useList(key) {
  const known = useRef(null);
  const list = listOf(key);
  known.current = list ?? known.current;
  const isGone = !list && known.current !== null;
  if (list) state.lastList = key;
  useLayoutEffect(() => {
    if (!isGone) return;
    state.lastList = null;
    const isBusy = isTyping() || state.dialogs.length > 0 || unsavedAbout(key).length > 0;
    if (!isBusy) redirect("today");
  }, [isGone]);
  return known.current;
}

/** Where the header is short of room, only the icon shows. */
const layoutName = (icon, name) =>
  html`<span class="layout-name" title=${name}><${Icon} name=${icon} /><span>${name}</span></span>`;

export function ListView() {
  const key = state.route[1];
  const layout = currentLayout();
  const list = useList(key);
  if (!list) {
    return html`<${Header} title=${t("List")} />
      ${draftOf(`capture.${key}`) && html`<${Capture} listKey=${key} />`}
      <${EmptyState} icon="list" title=${t("List not found")} />`;
  }
  const layoutNames = {
    rows: layoutName("list", t("Rows")),
    columns: layoutName("columns-3", t("Columns")),
    picture: layoutName("workflow", t("Picture")),
  };
  const Layout = { rows: ListBySteps, columns: ListByState, picture: Picture }[layout];
  return html`<${ListHeader} list=${list}>
      <${SegmentedControl} options=${layoutNames} value=${layout} onChange=${showLayout} />
      <${IconButton} icon="funnel" label=${t("Filter")} onClick=${() => chooseFilter(list)} />
      <${IconButton} icon="ellipsis" label=${t("List menu")} onClick=${() => openMenu("list")} />
    <//>
    <${Layout} list=${list} />`;
}
