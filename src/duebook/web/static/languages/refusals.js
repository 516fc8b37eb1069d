// The texts of refusals and notices. Each is in French, then Chinese.

export default {
  "A newer duebook wrote this book. Upgrade the server.": [
    "Ce carnet vient d’un duebook plus récent. Mettez le serveur à jour.",
    "数据由更新版本的 duebook 写入，请升级服务器。",
  ],
  "That calendar has been removed or renamed. Choose another.": [
    "Ce calendrier a été retiré ou renommé. Choisissez-en un autre.",
    "该日历已被移除或改名，请另选一个。",
  ],
  "This is read-only here. Change it in the calendar “{name}”.": [
    "En lecture seule ici. Modifiez-le dans le calendrier « {name} ».",
    "此处只读，请到日历“{name}”中修改。",
  ],
  "This is read-only here. Change it in its own calendar.": [
    "En lecture seule ici. Modifiez-le dans son calendrier d’origine.",
    "此处只读，请到它所在的日历中修改。",
  ],
  "Choose one of the colours offered.": [
    "Choisissez une des couleurs proposées.",
    "请从列出的颜色中选择。",
  ],
  "Give the event a start, and an end that comes after it.": [
    "Donnez à l’événement un début, et une fin qui le suit.",
    "请填写开始时间，且结束时间要在它之后。",
  ],
  "Give an address that starts with https:// or webcal://.": [
    "Donnez une adresse qui commence par https:// ou webcal://.",
    "请填写以 https:// 或 webcal:// 开头的地址。",
  ],
  "The calendar’s server does not answer properly. Check the address, or try again later.": [
    "Le serveur du calendrier ne répond pas correctement. Vérifiez l’adresse, ou réessayez plus tard.",
    "日历服务器没有正常响应。请检查地址，或稍后重试。",
  ],
  "That address gives no calendar. Use the private .ics address, or the CalDAV one.": [
    "Cette adresse ne donne pas de calendrier. Utilisez l’adresse .ics privée, ou l’adresse CalDAV.",
    "该地址不是日历。请使用私密的 .ics 地址或 CalDAV 地址。",
  ],
  "That address leads to another server. If you trust it, give its address there.": [
    "Cette adresse mène à un autre serveur. Si vous lui faites confiance, donnez son adresse.",
    "该地址指向另一台服务器。如果你信任它，请直接填写它的地址。",
  ],
  "The account has several calendars. Use the name of one.": [
    "Le compte a plusieurs calendriers. Utilisez le nom de l’un d’eux.",
    "该账户有多个日历，请使用其中一个的名称。",
  ],
  "The user name or password was refused. Many providers need an app password.": [
    "L’identifiant ou le mot de passe a été refusé. Il faut souvent un mot de passe d’application.",
    "用户名或密码被拒绝。许多服务商要求使用应用专用密码。",
  ],
  "Give the event a title.": ["Donnez un titre à l’événement.", "请给日程起个标题。"],
  "Give the list a name.": ["Donnez un nom à la liste.", "请给清单起个名字。"],
  "Later changes depend on this one. Undo those first.": [
    "Des modifications ultérieures en dépendent. Annulez-les d’abord.",
    "之后的改动依赖于它，请先撤销那些改动。",
  ],
  "One of the server’s settings is wrong. Correct it and start the server again.": [
    "Un réglage du serveur est incorrect. Corrigez-le et relancez le serveur.",
    "服务器的某项设置有误，请修正后重启服务器。",
  ],
  "Other tasks were moved, to keep each step in one piece.": [
    "D’autres tâches ont été déplacées, pour garder chaque étape groupée.",
    "为保持步骤连续，移动了其他任务。",
  ],
  "On the desktop, a reminder rings only while duebook is running.": [
    "Sur le bureau, un rappel ne sonne que si duebook est en marche.",
    "只有 duebook 在运行时，桌面提醒才会响起。",
  ],
  "Someone else changed this meanwhile. Look at it again, then retry.": [
    "Quelqu’un l’a modifié entre-temps. Relisez-le, puis réessayez.",
    "其他人刚修改过，请查看后重试。",
  ],
  "Someone else is working on this task. Release it first.": [
    "Quelqu’un d’autre travaille sur cette tâche. Libérez-la d’abord.",
    "其他人正在处理这个任务，请先释放。",
  ],
  "Something went wrong in duebook. Reload the page and try again.": [
    "duebook a rencontré une erreur. Rechargez la page et réessayez.",
    "duebook 出错了，请刷新页面后重试。",
  ],
  "That app is not listed any more. Start it again to let it ask.": [
    "Cette application n’est plus dans la liste. Relancez-la pour qu’elle refasse sa demande.",
    "该应用已不在列表中，重新启动它即可再次请求。",
  ],
  "That change is undone already, or is not yours to undo.": [
    "Cette modification est déjà annulée, ou vous ne pouvez pas l’annuler.",
    "这项改动已被撤销，或你无权撤销。",
  ],
  "That has changed or gone meanwhile. Reload the page.": [
    "Cet élément a changé ou disparu entre-temps. Rechargez la page.",
    "该内容已更改或不存在，请刷新页面。",
  ],
  "That is not a clear date. Try “friday”, “tomorrow 9:30” or 2027-05-04.": [
    "Cette date n’est pas claire. Essayez « vendredi », « demain 9h30 » ou 2027-05-04.",
    "无法确定这个日期。试试“周五”、“明天 9:30”或 2027-05-04。",
  ],
  "That is too long. Keep it to {limit} characters.": [
    "C’est trop long. Limitez-vous à {limit} caractères.",
    "内容太长，请控制在 {limit} 个字符以内。",
  ],
  "That is too long. Shorten it.": ["C’est trop long. Raccourcissez-le.", "内容太长，请缩短。"],
  "That is too many. The limit is {limit}.": [
    "Il y en a trop. La limite est de {limit}.",
    "数量太多，上限是 {limit}。",
  ],
  "That is too many. Try with fewer.": [
    "Il y en a trop. Essayez avec moins.",
    "数量太多，请减少一些。",
  ],
  "That link or token does not work any more. Sign in with a new one.": [
    "Ce lien ou ce jeton ne fonctionne plus. Connectez-vous avec un nouveau.",
    "该链接或令牌已失效，请用新的登录。",
  ],
  "That list is not there any more. Choose another.": [
    "Cette liste n’existe plus. Choisissez-en une autre.",
    "该清单已不存在，请另选一个。",
  ],
  "That name is taken. Choose another.": [
    "Ce nom est déjà pris. Choisissez-en un autre.",
    "该名称已被使用，请换一个。",
  ],
  "That project is not available. Choose a list in another one.": [
    "Ce projet n’est pas disponible. Choisissez une liste d’un autre projet.",
    "该项目不可用，请选择其他项目的清单。",
  ],
  "That time zone is unknown. Use one such as Europe/Paris.": [
    "Ce fuseau horaire est inconnu. Essayez par exemple Europe/Paris.",
    "未知的时区，请使用 Asia/Shanghai 这样的名称。",
  ],
  "That value is not accepted. Check it and try again.": [
    "Cette valeur n’est pas acceptée. Vérifiez-la et réessayez.",
    "无法接受这个值，请检查后重试。",
  ],
  "The book’s database is busy, full or away. Try again in a moment.": [
    "La base du carnet est occupée, pleine ou absente. Réessayez dans un instant.",
    "数据库繁忙、已满或无法连接，请稍后重试。",
  ],
  "The file cannot be read at line {line}. Correct it, or export it again.": [
    "Le fichier est illisible à la ligne {line}. Corrigez-le ou exportez-le à nouveau.",
    "文件第 {line} 行无法读取，请修正或重新导出。",
  ],
  "The file did not arrive whole. Send it again.": [
    "Le fichier n’est pas arrivé en entier. Renvoyez-le.",
    "文件没有完整送达，请重新发送。",
  ],
  "The file is over {n} MB. Split it.": [
    "Le fichier dépasse {n} Mo. Scindez-le.",
    "文件超过 {n} MB，请拆分。",
  ],
  "The file’s content cannot be read. Unzip it if it is zipped, or export it again.": [
    "Le contenu du fichier est illisible. Décompressez-le s’il le faut, ou exportez-le à nouveau.",
    "无法读取文件内容。如果是压缩包请先解压，否则请重新导出。",
  ],
  "This is not a list of tasks. Read it as a conversation, or choose its format.": [
    "Ce n’est pas une liste de tâches. Lisez-le comme une conversation, ou choisissez son format.",
    "这不是任务清单。请将其作为对话读取，或手动选择格式。",
  ],
  "The file’s format was not recognised. Choose it yourself.": [
    "Le format du fichier n’a pas été reconnu. Choisissez-le vous-même.",
    "无法识别文件格式，请手动选择。",
  ],
  "The list still has tasks. Move or archive them first.": [
    "La liste contient encore des tâches. Déplacez-les ou archivez-les d’abord.",
    "清单中还有任务，请先移动或归档。",
  ],
  "The client": ["Le client", "客户端"],
  "{name} failed. Check that it works in a terminal, or choose another.": [
    "{name} a échoué. Vérifiez qu’il fonctionne dans un terminal, ou choisissez-en un autre.",
    "{name} 运行失败，请在终端中确认它能正常使用，或换一个。",
  ],
  "{name} is not installed where the server runs. Install it, or choose another.": [
    "{name} n’est pas installé là où tourne le serveur. Installez-le, ou choisissez-en un autre.",
    "服务器所在的电脑上没有安装 {name}，请安装或换一个。",
  ],
  "{name} is over its usage limit. Try again later, or choose another.": [
    "{name} a atteint sa limite d’utilisation. Réessayez plus tard, ou choisissez-en un autre.",
    "{name} 已达到用量上限，请稍后重试或换一个。",
  ],
  "{name} is signed out. Sign in to it in a terminal, then try again.": [
    "{name} est déconnecté. Connectez-vous-y dans un terminal, puis réessayez.",
    "{name} 尚未登录，请在终端中登录后重试。",
  ],
  "{name} did not answer in time. Try again, or choose another.": [
    "{name} n’a pas répondu à temps. Réessayez, ou choisissez-en un autre.",
    "{name} 没有及时回应，请重试或换一个。",
  ],
  "The model gave no draft. Try again, or draft without it.": [
    "Le modèle n’a rien rédigé. Réessayez, ou rédigez sans lui.",
    "模型没有给出草稿，请重试或不用模型起草。",
  ],
  "The name “{name}” is taken. Choose another.": [
    "Le nom « {name} » est déjà pris. Choisissez-en un autre.",
    "名称“{name}”已被使用，请换一个。",
  ],
  "The repeat does not fit the date. Change one of them.": [
    "La répétition ne correspond pas à la date. Modifiez l’une ou l’autre.",
    "重复规则与日期不符，请修改其中一项。",
  ],
  "The server does not accept this address. Use the link that it printed.": [
    "Le serveur n’accepte pas cette adresse. Utilisez le lien qu’il a affiché.",
    "服务器不接受这个地址，请使用它给出的链接。",
  ],
  "The server does not answer. Try again in a moment.": [
    "Le serveur ne répond pas. Réessayez dans un instant.",
    "服务器没有响应，请稍后重试。",
  ],
  "The server’s database is not a duebook book. Check the server’s settings.": [
    "La base du serveur n’est pas un carnet duebook. Vérifiez ses réglages.",
    "服务器的数据库不属于 duebook，请检查服务器设置。",
  ],
  "There is nothing to add. Type a title first.": [
    "Il n’y a rien à ajouter. Saisissez d’abord un titre.",
    "没有可添加的内容，请先输入标题。",
  ],
  "There is nothing to change: it is that way already.": [
    "Il n’y a rien à changer : c’est déjà le cas.",
    "已经是这样了，无需更改。",
  ],
  "These tasks would wait for each other. Remove one of their waits first.": [
    "Ces tâches s’attendraient mutuellement. Retirez d’abord une de leurs attentes.",
    "这些任务会互相等待，请先取消其中一个等待。",
  ],
  "These would wait for each other: {tasks}. Remove one of their waits first.": [
    "Ces tâches s’attendraient mutuellement : {tasks}. Retirez d’abord une de leurs attentes.",
    "这些任务会互相等待：{tasks}。请先取消其中一个等待。",
  ],
  "This cannot be empty. Type some text.": [
    "Ce champ ne peut pas être vide. Saisissez un texte.",
    "这里不能为空，请输入内容。",
  ],
  "This event was moved or removed meanwhile. Look for it in the agenda.": [
    "Cet événement a été déplacé ou supprimé entre-temps. Cherchez-le dans l’agenda.",
    "这个日程已被移动或删除，请在日程中查找。",
  ],
  "This list is built in. It can be renamed, but not removed.": [
    "Cette liste est intégrée. On peut la renommer, mais pas la supprimer.",
    "这是内置清单，可以重命名，但不能删除。",
  ],
  "This may not have been saved. Check, then try again.": [
    "Ce n’est peut-être pas enregistré. Vérifiez, puis réessayez.",
    "可能没有保存成功，请检查后重试。",
  ],
  "This task is done or archived. Reopen it first.": [
    "Cette tâche est terminée ou archivée. Rouvrez-la d’abord.",
    "这个任务已完成或已归档，请先重新打开。",
  ],
  "This task is not there any more. Activity shows what happened to it.": [
    "Cette tâche n’existe plus. L’activité montre ce qui lui est arrivé.",
    "这个任务已不存在，可在“动态”中查看原因。",
  ],
  "This task still waits for another. Finish that one first.": [
    "Cette tâche en attend encore une autre. Terminez d’abord celle-là.",
    "这个任务还在等待其他任务，请先完成它们。",
  ],
  "Your token does not allow this. Ask the book’s owner.": [
    "Votre jeton ne le permet pas. Adressez-vous au propriétaire du carnet.",
    "你的令牌没有此权限，请联系所有者。",
  ],
  "{holder} is working on this task. Release it first.": [
    "{holder} travaille sur cette tâche. Libérez-la d’abord.",
    "{holder} 正在处理这个任务，请先释放。",
  ],
  "“{text}”": ["« {text} »", "“{text}”"],
};
