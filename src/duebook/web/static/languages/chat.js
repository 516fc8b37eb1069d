// Texts of the list inside a chat. Each is in French, then Chinese.

export default {
  "Added from {id} on": ["Ajoutées à partir de {id}", "从 {id} 起添加的"],
  "Back to the chat": ["Revenir à la discussion", "返回对话"],
  "File it again": ["Rétablir le dépôt", "重新记入"],
  "Full screen": ["Plein écran", "全屏"],
  "The call was cancelled.": ["L’appel a été annulé.", "调用已取消。"],
  "This filing was undone.": ["Ce dépôt a été annulé.", "这次记入已撤销。"],
  "This list is not there any more.": ["Cette liste n’existe plus.", "这个清单已不存在。"],
  "Undo the filing": ["Annuler le dépôt", "撤销这次记入"],
};
