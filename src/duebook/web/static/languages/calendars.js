// The texts of the person's calendars. Each is in French, then Chinese.

export default {
  "It reaches “{name}” at the next sync.": [
    "Il arrivera dans « {name} » à la prochaine synchronisation.",
    "将在下次同步时写入“{name}”。",
  ],
  "Add a calendar": ["Ajouter un calendrier", "添加日历"],
  Address: ["Adresse", "地址"],
  "Bring in your own calendar": ["Ajoutez votre propre calendrier", "接入你自己的日历"],
  Calendar: ["Calendrier", "日历"],
  Calendars: ["Calendriers", "我的日历"],
  Connect: ["Connecter", "连接"],
  "Connect again": ["Reconnecter", "重新连接"],
  "Connect “{name}” again": ["Reconnecter « {name} »", "重新连接“{name}”"],
  "Connecting…": ["Connexion…", "正在连接…"],
  "It cannot be synced.": ["La synchronisation échoue.", "无法同步。"],
  "It cannot be synced. Last refreshed: {when}.": [
    "La synchronisation échoue. Dernière mise à jour : {when}.",
    "无法同步。上次更新：{when}。",
  ],
  "It may be out of date. Last refreshed: {when}.": [
    "Il n’est peut-être pas à jour. Dernière mise à jour : {when}.",
    "可能不是最新的。上次更新：{when}。",
  ],
  "Last refreshed: {when}.": ["Dernière mise à jour : {when}.", "上次更新：{when}。"],
  "It has attendees, who would be sent mail. Change it in the calendar “{name}”.": [
    "Il a des participants, qui recevraient un e-mail. Modifiez-le dans le calendrier « {name} ».",
    "它有参与者，修改会给他们发邮件。请到日历“{name}”中修改。",
  ],
  "Its address is not on this machine.": [
    "Son adresse n’est pas sur cette machine.",
    "这台机器上没有它的地址。",
  ],
  "Its events and its password leave duebook. Nothing is deleted on its server, and what was not sent yet stays here.":
    [
      "Ses événements et son mot de passe quittent duebook. Rien n’est supprimé sur son serveur, et ce qui n’a pas encore été envoyé reste ici.",
      "它的日程和密码将从 duebook 中移除。服务器上的内容不会被删除，尚未发送的日程会留在这里。",
    ],
  "New events go here": ["Reçoit les nouveaux événements", "新日程放在这里"],
  "Not fetched yet.": ["Pas encore récupéré.", "尚未获取。"],
  "Nothing new.": ["Rien de nouveau.", "没有新内容。"],
  "Only in duebook": ["Seulement dans duebook", "仅在 duebook 中"],
  Password: ["Mot de passe", "密码"],
  "Put new events in this calendar": [
    "Mettre les nouveaux événements dans ce calendrier",
    "把新日程放进这个日历",
  ],
  "Received: {received}. Sent: {sent}.": [
    "Reçus : {received}. Envoyés : {sent}.",
    "收到 {received} 项，发送 {sent} 项。",
  ],
  "Remove them": ["Les retirer", "仍然移除"],
  "Remove “{name}”?": ["Retirer « {name} » ?", "移除“{name}”？"],
  "Rename the calendar": ["Renommer le calendrier", "重命名日历"],
  "Show events": ["Afficher", "显示日程"],
  "Shown as free": ["Disponible", "显示为空闲"],
  Subscription: ["Abonnement", "订阅"],
  "Sync now": ["Synchroniser", "立即同步"],
  "Syncing…": ["Synchronisation…", "正在同步…"],
  "The private .ics address of a Google or Outlook calendar, which is shown read-only. Or a CalDAV server, such as iCloud, Fastmail or Nextcloud, with your user name and an app password.":
    [
      "L’adresse .ics privée d’un calendrier Google ou Outlook, affiché en lecture seule. Ou un serveur CalDAV, comme iCloud, Fastmail ou Nextcloud, avec votre identifiant et un mot de passe d’application.",
      "Google 或 Outlook 日历的私密 .ics 地址（只读显示）；或 iCloud、Fastmail、Nextcloud 等 CalDAV 服务器，并填写用户名和应用专用密码。",
    ],
  "This sync would remove many events. Check that you meant that.": [
    "Cette synchronisation retirerait beaucoup d’événements. Vérifiez que c’est voulu.",
    "这次同步会移除大量日程，请确认这是你的本意。",
  ],
  "User name": ["Identifiant", "用户名"],
  When: ["Quand", "时间"],
  "Your meetings show here, and agents plan around them.": [
    "Vos réunions s’affichent ici, et les agents en tiennent compte.",
    "你的会议会显示在这里，智能体安排时会避开它们。",
  ],
  kept: ["a conservé", "保留了"],
  "read-only": ["lecture seule", "只读"],
  "{n} event could not be read.|{n} events could not be read.": [
    "{n} événement est illisible.|{n} événements sont illisibles.",
    "有 {n} 个日程无法读取。",
  ],
  "It is in “{name}”, which is hidden.": [
    "Il est dans « {name} », qui est masqué.",
    "它在已隐藏的日历“{name}”中。",
  ],
  "That calendar is read-only, so new events cannot go in it.": [
    "Ce calendrier est en lecture seule : il ne peut pas recevoir d’événements.",
    "该日历是只读的，不能放入新日程。",
  ],
};
