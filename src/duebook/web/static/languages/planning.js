// Texts about subtasks, snoozing, repeats, filters and the picture. Each is in French, then Chinese.

export default {
  "A tag, a state or an assignee": [
    "Une étiquette, un état ou un responsable",
    "标签、状态或负责人",
  ],
  "A task comes here when an agent finishes it.": [
    "Une tâche arrive ici quand un agent la termine.",
    "智能体完成任务后，任务会来到这里。",
  ],
  "A task that has subtasks cannot become one.": [
    "Une tâche qui a des sous-tâches ne peut pas en devenir une.",
    "有子任务的任务不能成为子任务。",
  ],
  "A task cannot be a subtask of itself or of its own subtask.": [
    "Une tâche ne peut pas être sa propre sous-tâche, ni celle d’une de ses sous-tâches.",
    "任务不能成为自己或其子任务的子任务。",
  ],
  "A task that repeats needs a date. Keep one, or end the repeat.": [
    "Une tâche qui se répète a besoin d’une date. Gardez-en une, ou arrêtez la répétition.",
    "重复的任务需要一个日期。请保留日期，或停止重复。",
  ],
  "This subtask is put off with its parent. Bring the parent back.": [
    "Cette sous-tâche est reportée avec sa tâche parente. Ramenez celle-ci.",
    "此子任务随父任务一起推迟了。请先恢复父任务。",
  ],
  "Work in review has to be approved or rejected first.": [
    "Un travail à relire doit d’abord être approuvé ou refusé.",
    "待审核的工作须先通过或退回。",
  ],
  "Add a subtask": ["Ajouter une sous-tâche", "添加子任务"],
  "Archive with a reason": ["Archiver avec un motif", "归档并注明原因"],
  "Change the link": ["Modifier le lien", "修改链接"],
  "Clear the filter": ["Effacer le filtre", "清除筛选"],
  "Each from its own date": ["Chacune depuis sa propre date", "各按自己的日期计算"],
  "filed the next turn of": ["nouvelle occurrence de", "添加了下一次的"],
  Filter: ["Filtrer", "筛选"],
  "First due today": ["Première échéance aujourd’hui", "首次截止于今天"],
  "Fold the subtasks": ["Replier les sous-tâches", "折叠子任务"],
  "Found in": ["Trouvée dans", "发现于"],
  "From a subtask to its parent": ["D’une sous-tâche à sa tâche parente", "从子任务指向父任务"],
  "In the picture: what it waits for": [
    "Dans le schéma : ce qu’elle attend",
    "在关系图中：它等待的任务",
  ],
  "In the picture: what waits for it": [
    "Dans le schéma : ce qui l’attend",
    "在关系图中：等待它的任务",
  ],
  "its subtasks": ["ses sous-tâches", "其子任务"],
  "Led to": ["A mené à", "引出了"],
  "Let agents finish without review": [
    "Laisser les agents terminer sans relecture",
    "智能体完成任务后无需审核",
  ],
  "Longest open chain: {n} tasks": [
    "Plus longue chaîne ouverte : {n} tâches",
    "最长的未完成链：{n} 个任务",
  ],
  "Make a subtask of the task above": [
    "En faire une sous-tâche de celle du dessus",
    "设为上一个任务的子任务",
  ],
  "Make a subtask of…": ["En faire une sous-tâche de…", "选择父任务…"],
  "monday, in 2 hours, +1m, 2027-05-04": [
    "lundi, dans 2 heures, +1m, 2027-05-04",
    "周一、2小时后、+1m、2027-05-04",
  ],
  "moves the due date": ["déplace l’échéance", "截止日期将顺延"],
  Now: ["Maintenant", "现在"],
  "Number {n} of the longest chain": ["Numéro {n} de la plus longue chaîne", "最长链中的第 {n} 个"],
  Picture: ["Schéma", "关系图"],
  "Repeat changed": ["Répétition modifiée", "重复已更改"],
  Review: ["À relire", "待审核"],
  "Review what agents finish": ["Relire ce que les agents terminent", "审核智能体完成的任务"],
  "Rows or picture": ["Lignes ou schéma", "列表或关系图"],
  "Show completed": ["Afficher les tâches terminées", "显示已完成的任务"],
  "Snooze until…": ["Reporter à…", "推迟到…"],
  "Snoozed: {when}": ["Reporté : {when}", "已推迟：{when}"],
  Someday: ["Un jour", "将来某天"],
  "Start removed": ["Début retiré", "已清除开始日期"],
  Subtasks: ["Sous-tâches", "子任务"],
  Tag: ["Étiquette", "标签"],
  "Take out of its parent": ["Sortir de sa tâche parente", "移出父任务"],
  "Taken out of its parent": ["Sortie de sa tâche parente", "已移出父任务"],
  "the last open task|the last {n} open tasks": [
    "la dernière tâche ouverte|les {n} dernières tâches ouvertes",
    "最后 {n} 个未完成的任务",
  ],
  "The parent is in the archive. Restore it first.": [
    "La tâche parente est archivée. Restaurez-la d’abord.",
    "父任务已归档，请先恢复。",
  ],
  "There is no task above it in its step.": [
    "Il n’y a pas de tâche au-dessus dans son étape.",
    "同一步骤中，它的上方没有任务。",
  ],
  "This task waits for an answer. Open it to give one.": [
    "Cette tâche attend une réponse. Ouvrez-la pour répondre.",
    "此任务在等待回答。请打开它来回答。",
  ],
  "Too many to draw. Left out: {what}.": [
    "Trop à dessiner. Il manque : {what}.",
    "内容太多，无法全部绘制。未显示：{what}。",
  ],
  Unassigned: ["Sans responsable", "未指派"],
  "Unfold the subtasks": ["Déplier les sous-tâches", "展开子任务"],
  "What an agent finishes is done at once.": [
    "Ce qu’un agent termine est aussitôt fait.",
    "智能体完成的任务将直接标为完成。",
  ],
  "What an agent finishes waits for your approval.": [
    "Ce qu’un agent termine attend votre approbation.",
    "智能体完成的任务将等待你批准。",
  ],
  "Why it is not needed": ["Pourquoi elle n’est plus utile", "为什么不再需要"],
  "You, or an agent’s name": ["Vous, ou le nom d’un agent", "你，或智能体的名称"],
  "Zoom in": ["Agrandir", "放大"],
  "Zoom out": ["Réduire", "缩小"],
  "{n} completed task|{n} completed tasks": [
    "{n} tâche terminée|{n} tâches terminées",
    "{n} 个已完成的任务",
  ],
  "{n} link|{n} links": ["{n} lien|{n} liens", "{n} 条连线"],
  "{n} not drawn": ["{n} hors du schéma", "{n} 个未绘制"],
};
