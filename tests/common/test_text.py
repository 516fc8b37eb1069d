import pytest

from duebook import Refusal
from duebook.common.text import one_line, paragraphs


def test_control_characters_are_removed_and_only_paragraphs_keep_line_breaks():
    text = " \x1b[31mred\x1b[0m\r\n\tnext\x07 "
    assert one_line(text) == "red next"
    assert paragraphs(text, "note") == " red\n\tnext"


def test_text_over_the_limit_is_refused():
    with pytest.raises(Refusal, match="The note has 50,001 characters"):
        paragraphs("x" * 50_001, "note")
