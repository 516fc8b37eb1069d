// The texts of a shared project's status. Each is in French, then Chinese.

export default {
  "Changes made here wait to go out.": [
    "Des modifications faites ici attendent d’être envoyées.",
    "本机的更改正在等待发送。",
  ],
  "Damaged files on the branch, which are skipped ({n}): {files}": [
    "Fichiers abîmés sur la branche, donc ignorés ({n}) : {files}",
    "分支上已损坏并被跳过的文件（{n} 个）：{files}",
  ],
  "Everyone who can read {remote} can read these tasks.": [
    "Quiconque peut lire {remote} peut lire ces tâches.",
    "能读取 {remote} 的人都能看到这些任务。",
  ],
  "Not synced yet": ["Pas encore synchronisé", "尚未同步"],
  "Other clones delete it too, but git’s history keeps its words.": [
    "Les autres clones suppriment aussi, mais l’historique de git garde le texte.",
    "其他克隆中也会删除，但 git 的历史仍保留其文字。",
  ],
  "Shared through git": ["Partagé par git", "通过 git 共享"],
  "Sync needs attention": ["Synchronisation à vérifier", "同步需要处理"],
  "Synced: {when}": ["Synchronisé : {when}", "已同步：{when}"],
  "The last sync failed. Nothing is lost, and it is tried again.": [
    "La dernière synchronisation a échoué. Rien n’est perdu, et elle sera retentée.",
    "上次同步失败。没有丢失任何内容，稍后会重试。",
  ],
  "These conflicts were settled. Run “duebook sync” to clear the list.": [
    "Ces conflits ont été réglés. Lancez « duebook sync » pour vider la liste.",
    "以下冲突已处理。运行“duebook sync”即可清空此列表。",
  ],
};
