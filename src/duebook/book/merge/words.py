"""The words of a source's item, by which it is known when its id or its place has changed."""

import re
from functools import lru_cache

from duebook.common.text import search_key

WORD = r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+"
"""Chinese and Japanese have no spaces, so each of their characters counts as a word."""
LENGTH_READ = 1000


def without_id(text: str, item_id: str) -> str:
    """An id changes when the source is numbered again."""
    return text.replace(item_id, " ", 1) if item_id else text


@lru_cache(4096)
def words_of(text: str, item_id: str) -> tuple[str, ...]:
    return tuple(re.findall(WORD, search_key(without_id(text, item_id)[:LENGTH_READ])))


def words_digest(text: str, item_id: str) -> str:
    """What is kept of the words of a task that is deleted permanently. Empty if there are none."""
    from hashlib import sha256  # slow to import, and every change of a task loads this module

    words = " ".join(words_of(text, item_id))
    return words and sha256(words.encode()).hexdigest()[:16]
