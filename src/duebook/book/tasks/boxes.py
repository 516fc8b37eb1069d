"""The boxes that can be ticked in a task's description."""


def count_unticked(description: str) -> int:
    if "[ ]" not in description:
        return 0
    from markdown_it import MarkdownIt  # slow to import, and most descriptions have no box

    blocks = MarkdownIt("commonmark", {"html": False}).disable("inline").parse(description)
    return sum(
        item.type == "list_item_open" and line.type == "inline" and line.content.startswith("[ ] ")
        for item, line in zip(blocks, blocks[2:], strict=False)
    )
