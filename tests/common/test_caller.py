import pytest

from duebook import Refusal
from duebook.common.caller import read_scopes


def test_scopes_are_separated_by_commas_or_spaces():
    given = ["TODO:read, todo:write", "agenda:read"]
    assert read_scopes(given) == ["todo:read", "todo:write", "agenda:read"]


@pytest.mark.parametrize("given", ["todo", "", ","])
def test_an_unknown_or_blank_scope_is_refused(given):
    with pytest.raises(Refusal, match="A scope is todo:read"):
        read_scopes([given])
