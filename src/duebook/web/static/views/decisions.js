// A project's decisions: the lines that every later task must respect.

import { Icon, IconButton } from "../components/basics.js";
import { useComposer } from "../components/composer.js";
import { Field, unsavedDraft } from "../components/field.js";
import { html } from "../components/html.js";
import { EmptyState, Header } from "../components/page.js";
import { pick } from "../components/picker.js";
import { QueryError } from "../components/problems.js";
import { TextBox } from "../components/text-box.js";
import { Unsaved } from "../components/unsaved.js";
import { singleClick } from "../core/clicks.js";
import { defineCommands } from "../core/commands.js";
import { relativeDate } from "../core/dates.js";
import { draftNames, setDraft } from "../core/drafts.js";
import { authorName, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { go } from "../core/route.js";
import { currentList, may, state } from "../core/state.js";
import { showToast } from "../core/toasts.js";
import { write } from "../core/writes.js";
import { openProjects } from "../uploads/destination.js";
import { useRef } from "../vendor/hooks.js";

/** The person's own lists, whose `project` is null, have no name in the address. */
export const decisionsRoute = (project) =>
  project === null ? ["decisions"] : ["decisions", new URLSearchParams({ project }).toString()];

const projectInRoute = () => new URLSearchParams(state.route[1]).get("project");

const draftPrefix = () => `decision:${state.route[1] ?? ""}:`;

async function change(project, op, { request_id, ...options }) {
  const outcome = await write([["update", { ops: [op], project, request_id }]], options);
  if (!(outcome.changed || outcome.refusal)) showToast(t("That is decided already."));
  return outcome;
}

function Decision({ project, decision: { id, text, author, at }, isGone }) {
  const save = (typed, was) =>
    change(
      project,
      { op: "decision.edit", id, text: typed, was },
      { confirmation: t("Decision changed"), silentRefusal: true },
    );
  const remove = () =>
    change(project, { op: "forget", text: id }, { confirmation: t("Decision removed") });
  const row = useRef(null);
  const leaveField = () => row.current?.contains(document.activeElement) && row.current.focus();
  return html`<li class="decision" ref=${row} tabindex="-1">
    <span class="id">${id}</span>
    <div>
      <${Field} name=${draftPrefix() + id} label=${t("Decision {id}", { id })} value=${text} required
        readOnly=${!may("todo:write")} save=${save} onEnd=${leaveField} />
      <p class="byline">
        ${isGone ? t("Someone has removed this decision.") : `${authorName(author)} · ${relativeDate(at)}`}
      </p>
    </div>
    ${
      may("todo:write") &&
      !isGone &&
      html`<${IconButton} icon="x" label=${t("Remove {what}", { what: id })} onClick=${singleClick(remove)} />`
    }
  </li>`;
}

function NewDecision({ project }) {
  const send = ({ id, text }) =>
    change(
      project,
      { op: "remember", text },
      { request_id: id, confirmation: t("Decision added"), silentRefusal: true },
    );
  const { box, mark, failures } = useComposer(`${draftPrefix()}new`, send);
  return html`<div class="capture">
      <${Icon} name="plus" />
      <${TextBox} label=${t("New decision")} placeholder=${t("New decision")} enterkeyhint="send" ...${box} />
      ${mark}
    </div>
    ${failures}`;
}

/** Give the decisions to show. One that is removed stays in its place while it holds typed text. */
function useShown(decisions) {
  const shown = useRef([]);
  const isKept = ({ id }) =>
    unsavedDraft(draftPrefix() + id) && !decisions.some((other) => other.id === id);
  const byNumber = (one, other) => one.id.slice(1) - other.id.slice(1);
  shown.current = [...decisions, ...shown.current.filter(isKept)].sort(byNumber);
  return shown.current;
}

/** What was typed, before a reload, into decisions that have since been removed. */
function Leftovers({ shown }) {
  const inUse = shown.map(({ id }) => draftPrefix() + id);
  const isLeft = (name) =>
    name.startsWith(`${draftPrefix()}d`) && !inUse.includes(name) && unsavedDraft(name);
  const leftover = (name) =>
    html`<div class="unsent" key=${name}>
      <p class="text">${unsavedDraft(name).text}</p>
      <${Unsaved} draft=${{ isUnsaved: true, discard: () => setDraft(name, null) }} />
    </div>`;
  return draftNames().filter(isLeft).map(leftover);
}

export function DecisionsView() {
  const project = projectInRoute();
  const query = useQuery("decisions", { project });
  // With no project, the book gives those of all.
  const decisions = (query.data?.decisions ?? []).filter((each) => each.project === project);
  const shown = useShown(decisions);
  const row = (decision) =>
    html`<${Decision} key=${decision.id} project=${project} decision=${decision}
      isGone=${!decisions.includes(decision)} />`;
  return html`<${Header} title=${t("Decisions")} icon=${html`<${Icon} name="scale" />`}
      detail=${html`<span class="always-shown label">${project ?? t("My lists")}</span>`} />
    ${may("todo:write") && html`<${NewDecision} project=${project} />`}
    <div class="scrollable page">
      <${QueryError} query=${query} />
      <ul class="decisions">${shown.map(row)}</ul>
      ${query.data && html`<${Leftovers} shown=${shown} />`}
      ${
        query.data &&
        !shown.length &&
        html`<${EmptyState} icon="scale" title=${t("No decisions yet")}>
          <p>${t("A decision is one line that every later task must respect. Agents are told of it before they start.")}</p>
        <//>`
      }
    </div>`;
}

async function chooseProject() {
  const options = openProjects().map((project) => ({
    label: project ?? t("My lists"),
    value: decisionsRoute(project),
  }));
  const route = await pick({ title: t("Project"), options });
  if (route) go(...route);
}

const command = { label: () => t("Decisions"), icon: "scale", scope: "todo:read" };

defineCommands("list", [
  { ...command, when: currentList, run: () => go(...decisionsRoute(currentList().project)) },
]);

defineCommands("go", [{ ...command, when: () => !currentList(), run: chooseProject }]);
