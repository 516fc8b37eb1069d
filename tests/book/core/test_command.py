from importlib import import_module
from pkgutil import walk_packages

import duebook.book
from duebook.book.core.command import Command, Op


def all_kinds(base):
    kinds = {each for kind in base.__subclasses__() for each in (kind, *all_kinds(kind))}
    return {kind for kind in kinds if kind.__module__.startswith("duebook")}


def test_a_command_with_a_session_a_request_id_or_operations_declares_it():
    for module in walk_packages(duebook.book.__path__, "duebook.book."):
        import_module(module.name)
    declarations = [
        (Command, "session", "session_name"),
        (Command, "request_id", "retry_id"),
        (Command, "ops", "operations"),
        (Op, "was", "compares_stored_values"),
    ]
    for base, field, method in declarations:
        having = [kind for kind in all_kinds(base) if field in kind.__struct_fields__]
        assert having
        assert [kind for kind in having if getattr(kind, method) is getattr(base, method)] == []


def test_an_outcomes_message_is_a_whole_sentence(laptop):
    laptop.run("add", "Use {} for sets")
    (outcome,) = laptop.json("done", "t1")["outcomes"]
    assert outcome["message"] == 'completed t1 "Use {} for sets"'
