// What is said of other trackers' files, and of files that are not text. French, then Chinese.

export default {
  "Assigned, so offered to no other agent: {places}": [
    "Attribué, donc proposé à aucun autre agent : {places}",
    "已有负责人，不会分给其他智能体：{places}",
  ],
  "Cut short, as the text is too long: {places}": [
    "Tronqué, car le texte est trop long : {places}",
    "文字过长，已截断：{places}",
  ],
  "Day and month could be either way round, so kept in the description: {places}": [
    "Jour et mois ambigus, donc conservé dans la description : {places}",
    "无法确定日和月的顺序，已保留在描述中：{places}",
  ],
  "Dependencies left out, as their direction is not known: {places}": [
    "Dépendances ignorées, car leur sens est inconnu : {places}",
    "依赖的方向不明，已略过：{places}",
  ],
  "Left out, as a calendar has to be added with its address: {places}": [
    "Ignoré, car un calendrier s’ajoute avec son adresse : {places}",
    "日历需通过其地址添加，已略过：{places}",
  ],
  "Left out, as a read-only calendar has it already: {places}": [
    "Ignoré, car un calendrier en lecture seule le contient déjà : {places}",
    "只读日历中已有此项，已略过：{places}",
  ],
  "Not UTF-8, so read as {places}. Check the accented letters.": [
    "Pas en UTF-8, donc lu en {places}. Vérifiez les lettres accentuées.",
    "文件不是 UTF-8，已按 {places} 读取，请检查有无乱码。",
  ],
  "There may be more issues: gh lists 30 unless it is given {places}.": [
    "Il y a peut-être d’autres tickets : gh en liste 30 sans {places}.",
    "可能还有更多议题：不加 {places} 时 gh 只列出 30 个。",
  ],
  "This is a PDF. Copy its text into a text file, and choose that.": [
    "C’est un PDF. Copiez son texte dans un fichier texte, et choisissez celui-ci.",
    "这是 PDF。请把其中的文字复制到文本文件，再选择该文件。",
  ],
  "This is a duebook snapshot. Restore it with the command “duebook backup restore”.": [
    "C’est un instantané de duebook. Restaurez-le avec la commande « duebook backup restore ».",
    "这是 duebook 的快照。请用命令“duebook backup restore”恢复。",
  ],
  "This is a picture. Type or paste its tasks instead.": [
    "C’est une image. Saisissez ou collez plutôt ses tâches.",
    "这是图片。请直接输入或粘贴其中的任务。",
  ],
  "This is a recording. Give its transcript instead.": [
    "C’est un enregistrement. Donnez plutôt sa transcription.",
    "这是录音或录像。请改用它的文字记录。",
  ],
  "This is a spreadsheet. Save the sheet as CSV, and choose that.": [
    "C’est un classeur. Enregistrez la feuille en CSV, et choisissez ce fichier.",
    "这是电子表格。请另存为 CSV，再选择该文件。",
  ],
  "This is an archive. Unpack it, and choose the file in it.": [
    "C’est une archive. Décompressez-la, et choisissez le fichier qu’elle contient.",
    "这是压缩包。请先解压，再选择其中的文件。",
  ],
  "This is an office document. Save it as plain text, and choose that.": [
    "C’est un document bureautique. Enregistrez-le en texte brut, et choisissez ce fichier.",
    "这是办公文档。请另存为纯文本，再选择该文件。",
  ],
  "This is another program’s database. Export the tasks from that program.": [
    "C’est la base de données d’un autre programme. Exportez les tâches depuis celui-ci.",
    "这是其他程序的数据库。请从该程序导出任务。",
  ],
  "This is not a text file. Export the tasks as Markdown, CSV or JSON.": [
    "Ce n’est pas un fichier texte. Exportez les tâches en Markdown, CSV ou JSON.",
    "这不是文本文件。请把任务导出为 Markdown、CSV 或 JSON。",
  ],
  "Unknown status, so put off: {places}": [
    "Statut inconnu, donc reporté : {places}",
    "状态未知，已推迟：{places}",
  ],
  "Unknown status, so taken as open: {places}": [
    "Statut inconnu, donc considéré comme ouvert : {places}",
    "状态未知，按未完成处理：{places}",
  ],
};
