// What is said when a file is imported again. French, then Chinese.

export default {
  "A value does not fit its field, so is kept in the description: {places}": [
    "Valeur inadaptée à son champ, donc gardée dans la description : {places}",
    "该值不适用于对应字段，已保留在描述中：{places}",
  ],
  "Cancelled in the file, but kept as it was changed here: {places}": [
    "Annulé dans le fichier, mais gardé car modifié ici : {places}",
    "文件中已取消，但因在此修改过而保留：{places}",
  ],
  "Changed here, and kept": ["Modifié ici, et gardé", "已在此修改，予以保留"],
  "Date and time": ["Date et heure", "日期和时间"],
  "In conflict: yours stays, and a task gets the file’s as a note": [
    "En conflit : votre version reste, et celle du fichier devient une note de la tâche",
    "有冲突：保留你的版本，文件中的版本记为任务备注",
  ],
  "In the file: {text}": ["Dans le fichier : {text}", "文件中为：{text}"],
  "Left out, as the book has a newer version of it: {places}": [
    "Ignoré, car le carnet en a une version plus récente : {places}",
    "已有更新的版本，故未导入：{places}",
  ],
  "No longer in the file, and left as it is: {places}": [
    "N’est plus dans le fichier, et reste tel quel : {places}",
    "文件中已没有，保持原样：{places}",
  ],
  "Not shortened, as the file seems to be cut off there: {places}": [
    "Non raccourci, car le fichier semble coupé à cet endroit : {places}",
    "文件似乎在此处被截断，故未缩短：{places}",
  ],
  "Order of the steps": ["Ordre des étapes", "步骤顺序"],
  "Place in the list": ["Place dans la liste", "在清单中的位置"],
  "In another project, so left out: {places}": [
    "Dans un autre projet, donc ignoré : {places}",
    "位于其他项目，故未导入：{places}",
  ],
  "Removed here before, so left out: {places}": [
    "Déjà supprimé ici, donc ignoré : {places}",
    "此前已在此删除，故未导入：{places}",
  ],
  "Single occurrences": ["Occurrences isolées", "单次日程"],
  "Steps are now in order in {places}, for its earlier tasks too.": [
    "Les étapes de {places} se suivent désormais dans l’ordre, pour ses anciennes tâches aussi.",
    "{places} 的步骤现在按顺序进行，原有任务也是如此。",
  ],
  "Taken for another file than the earlier {places}, which it is like.": [
    "Pris pour un autre fichier que {places}, déjà importé, auquel il ressemble.",
    "与先前导入的 {places} 相似，但视为另一个文件。",
  ],
  "Taken for a rewording: {places}": [
    "Pris pour une reformulation : {places}",
    "视为改写：{places}",
  ],
  "Taken for the file that was imported as {places}.": [
    "Pris pour le fichier déjà importé sous le nom {places}.",
    "视为此前导入的文件 {places}。",
  ],
  "The file marks no tasks, so they were guessed from its headings.": [
    "Le fichier n’indique pas ses tâches : elles ont été devinées d’après ses titres.",
    "文件未标出任务，以下任务是根据标题推测的。",
  ],
  "The file marks no tasks, so they were guessed from its lists.": [
    "Le fichier n’indique pas ses tâches : elles ont été devinées d’après ses listes.",
    "文件未标出任务，以下任务是根据列表推测的。",
  ],
  "The file marks no tasks, so they were guessed from its tables.": [
    "Le fichier n’indique pas ses tâches : elles ont été devinées d’après ses tableaux.",
    "文件未标出任务，以下任务是根据表格推测的。",
  ],
  "The file’s only boxes are checks, so tasks were guessed from those.": [
    "Les seules cases du fichier sont des vérifications : les tâches en ont été déduites.",
    "文件中的复选框都是检查项，以下任务是据此推测的。",
  ],
  "The titles were guessed to be in the column {column}. If not, name theirs Task.": [
    "Les titres semblent être dans la colonne {column}. Sinon, nommez la leur Task.",
    "推测标题位于 {column} 列。如有误，请将标题所在列命名为 Task。",
  ],
  "Updated from the file": ["Mis à jour depuis le fichier", "按文件更新"],
  "{n} cancelled": ["{n} annulé|{n} annulés", "取消 {n} 项"],
  "{n} decision|{n} decisions": ["{n} décision|{n} décisions", "{n} 项决定"],
  "{n} in conflict": ["{n} en conflit", "{n} 项冲突"],
  "{n} updated": ["{n} mis à jour", "更新 {n} 项"],
};
