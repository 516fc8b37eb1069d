"""From a conversation to a plan for a person to review. Nothing here touches the book."""
