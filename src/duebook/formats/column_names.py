"""The usual names of a table's columns, in trackers' exports and in hand-made sheets."""

import re
from functools import lru_cache

from duebook.common.text import name_key, search_key

NAMES = {
    "title": """text, title, summary, task name, task title, card name, issue title, issue name,
        issue summary, item name, story title, story name, ticket title, task summary, task, tasks,
        subject, to do, action item, name, item, action, activity, work item, user story, story,
        issue, feature, feature name, deliverable, what, content, titre, tâche, nom de la tâche,
        résumé, intitulé, objet, nom, titel, aufgabe, zusammenfassung, betreff, título, tarea,
        resumen, nombre, tarefa, resumo, nome, 标题, 任务, 任务名称, 概要, 事项, 名称, タイトル,
        タスク, タスク名, 件名, 要約, 제목, 요약, 작업, задача, название, тема, attività, titolo,
        taak, zadanie""",
    "subtask": "subtask, subtask name, sous-tâche, 子任务",
    "id": """issue key, key, id, task id, card id, issue id, ticket id, item id, story id,
        work item id, issue number, task number, task no, task #, ticket, number, no, #, ref, wbs,
        clé de ticket, id de ticket, vorgangsschlüssel, clave de incidencia,
        编号, 序号, 问题关键字""",
    "description": """description, task description, card description, issue description, body,
        details, task details, task content, desc, notes, note, remarks, beschreibung, descripción,
        descrição, 描述, 说明, 备注, 説明, 설명, описание, descrizione""",
    "status": """status, state, task status, issue status, current status, current state, progress,
        statut, état, estado, zustand, 状态, ステータス, 状態, 상태, 狀態, статус, состояние, stato,
        situação, durum""",
    "status_category": "status category, status type, state type",
    "resolution": "resolution, state reason",
    "done": """done, completed, complete, is done, is completed, completed at, due complete,
        checked, finished, fait, terminé, erledigt, hecho, 完成, 已完成, 是否完成, 完了""",
    "percent": "% complete, % done, % completed, progress %, % progress, completion, % achevé",
    "archived": "archived, archived at, archived list, canceled, cancelled, canceled at",
    "step": """group, section, section/column, list name, bucket name, bucket, column, stage, phase,
        étape, 阶段""",
    "list": "list",
    "priority": """priority, prio, importance, priorité, priorität, prioridad, prioridade, 优先级,
        優先度, 우선순위, приоритет, priorità""",
    "tags": "tags, tag, labels, label, categories, étiquettes, etiquetas, 标签",
    "assignee": """assignee, assignees, assigned to, assigned user, assigned, assign, owner,
        responsible, members, who, assignee email, responsable, assigné à, personne assignée,
        verantwortlich, bearbeiter, persona asignada, responsável,
        负责人, 经办人, 担当者, 담당자""",
    "due": """due, due date, due on, due at, due by, date due, deadline, target date, end date,
        end, target end, finish date, échéance, date d'échéance, date limite, fällig,
        fälligkeitsdatum, fecha límite, fecha de vencimiento, prazo, 截止日期, 截止时间,
        到期日, 期限""",
    "start": """start, start date, start on, not before, defer until, target start, date de début,
        début, startdatum, fecha de inicio, 开始日期, 开始时间, 開始日""",
    "created_at": "created, created at, created on, created date, date created, created time",
    "done_at": """resolved, resolved at, closed at, closed date, date closed, completed on,
        completed date, date completed, date done, done date""",
    "recurrence": "recurrence, repeat, repeats, rrule",
    "url": "url, card url, issue url, task url, web url, html url, link, permalink, lien, 链接",
    "parent": """parent, parent id, parent key, parent issue, parent task, parent task id,
        parent item, epic link, parent summary""",
    "after": """after, depends on, dependencies, dependency, deps, blocked by,
        blocked by (dependencies), predecessors, prerequisites, inward issue link (blocks),
        waiting on, dépend de, dépendances, lien du ticket entrant (blocks), 依赖""",
    "blocks": """blocks, blocking, blocking (dependencies), outward issue link (blocks),
        lien de ticket sortant (blocks)""",
    "comments": "comment, comments, commentaire, commentaires",
}
"""By role. Of two columns with one role, the name that comes first here is the better."""


def _key(name: str) -> str:
    name = re.sub(r"(?i)^custom field \((.*)\)$", r"\1", name.strip()[:200])
    return re.sub(r"[^\w#]|_", "", search_key(name.replace("%", "percent")))


_ROLES = {
    _key(name): (role, rank)
    for role, names in NAMES.items()
    for rank, name in enumerate(names.split(","))
}


@lru_cache(1024)
def ranked_role(name: str) -> tuple[str, int] | None:
    """A column's role and rank. A hint may follow its name: `Due date (YYYY-MM-DD)`."""
    if is_unread_link(name):
        return None
    return _ROLES.get(_key(name)) or _ROLES.get(_key(re.split(r"[(（\[]", name)[0]))


def is_unread_link(name: str) -> bool:
    """Jira translates a link's direction, and leaves its kind in English."""
    return name_key(name).endswith("(blocks)") and _key(name) not in _ROLES


def role_of(name: str) -> str | None:
    found = ranked_role(name)
    return found[0] if found else None
