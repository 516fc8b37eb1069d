"""Refusals and notices, as the board words them for a person."""

import re

import pytest

from duebook.common.errors import Code

NEVER_ON_THE_BOARD = {
    *(Code.BAD_REQUEST, Code.METHOD_NOT_FOUND),  # an app's
    *(Code.HAS_CHECKLIST, Code.NOTHING_TO_RESUME),  # an agent's
    *(Code.TOKEN_NOT_FOUND, Code.NOT_STARTED, Code.PORT_TAKEN),  # the command line's
    Code.REMOVES_MANY,
    Code.CHECK_FAILED,  # `duebook work`
    Code.WIDENS_GRANT,
    *(Code.GIT_FAILED, Code.NO_REMOTE, Code.REMOTE_CHANGED, Code.REMOTE_TAKEN),  # `duebook sync`
    *(Code.NO_CONVERSATION, Code.NO_TERMINAL, Code.BAD_CONFIG, Code.NO_ANSWER, Code.NO_HTTP),
    *(Code.NO_REPOSITORY, Code.NO_TOKEN, Code.OTHER_BOOK),
    Code.WHICH_CONVERSATION,  # the board asks which
}
FAULTS = {Code.FAULT, Code.BAD_OP}
DETAILS = {
    "limit": 200,
    "name": "Plan",
    "holder": "Codex",
    "line": 7,
    "tasks": [{"id": "t1", "text": "Build"}, {"id": "t2", "text": "Ship"}],
}
EXPLAIN = """async ([codes, details, language]) => {
  const { explain } = await import("./static/core/refusals.js");
  (await import("./static/core/state.js")).setPreferences({ language });
  const message = "Revision 74: send Authorization: Bearer TOKEN";
  return Object.fromEntries(codes.map((code) => [code, explain({ code, message, details })]));
}"""


@pytest.mark.parametrize("details", [None, DETAILS], ids=["bare", "with details"])
def test_each_code_that_the_board_can_meet_is_worded_for_people_in_each_language(board, details):
    board.open()
    codes = [*sorted(set(Code) - NEVER_ON_THE_BOARD), "SERVER_UNREACHABLE", "FILE_UNREADABLE"]
    english, french, chinese = (
        board.page.evaluate(EXPLAIN, [codes, details, language]) for language in ("en", "fr", "zh")
    )
    assert {code for code in codes if english[code] == english[Code.FAULT]} == FAULTS
    for code in codes:
        assert len({english[code], french[code], chinese[code]}) == 3, code
        assert len(english[code]) <= 100, code
        for sentence in (english[code], french[code], chinese[code]):
            assert not re.search(r"(?i)revision|bearer|\bid\b|\bt\d|undefined|fetch|[_{]", sentence)
