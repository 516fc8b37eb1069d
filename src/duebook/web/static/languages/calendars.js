// The texts of the person's calendars. Each is in French, then Chinese.

export default {
  "It reaches “{name}” at the next sync.": [
    "Il arrivera dans « {name} » à la prochaine synchronisation.",
    "将在下次同步时写入“{name}”。",
  ],
};
