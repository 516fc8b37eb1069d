// Texts of the list inside a chat. Each is in French, then Chinese.

export default {
  "Added from {id} on": ["Ajoutées à partir de {id}", "从 {id} 起添加的"],
  "Back to the chat": ["Revenir à la discussion", "返回对话"],
  "File it again": ["Rétablir le dépôt", "重新记入"],
  "Full screen": ["Plein écran", "全屏"],
  "Nothing to undo here.": ["Rien à annuler ici.", "没有可撤销的操作。"],
  "Show the latest list": ["Afficher la dernière liste", "显示最近的清单"],
  "The call gave no result.": ["L’appel n’a donné aucun résultat.", "调用没有返回结果。"],
  "The call was cancelled.": ["L’appel a été annulé.", "调用已取消。"],
  "This chat cannot reach duebook. The command “duebook open” shows your lists.": [
    "Cette discussion ne peut pas joindre duebook. La commande « duebook open » affiche vos listes.",
    "此对话无法连接 duebook。命令“duebook open”可以显示你的清单。",
  ],
  "This filing was undone.": ["Ce dépôt a été annulé.", "这次记入已撤销。"],
  "This list is not there any more.": ["Cette liste n’existe plus.", "这个清单已不存在。"],
  "Undo the filing": ["Annuler le dépôt", "撤销这次记入"],
  "Waiting for the agent…": ["En attente de l’agent…", "正在等待智能体…"],
};
