import json
import random
import re

from duebook.clients.commented_json import changed_to, strict_json
from tests.support.seeds import seeded


def document(dice, depth=0):
    def value():
        nested = [document(dice, depth + 1)] * 3 if depth < 2 else []
        return dice.choice([1, None, 'a "//" ,}', [1, {"x": 2}], *nested])

    return {key: value() for key in dice.sample(["a", "b", "c,", "/*"], dice.randrange(4))}


def commented(dice, value):
    """JSON with comments and trailing commas wherever they may stand."""

    def gap():
        return dice.choice(["", " ", "\n  ", ' // c, "}\n', "/* {, */"])

    if not isinstance(value, dict):
        return json.dumps(value)
    members = [f'{gap()}"{key}": {commented(dice, each)}{gap()}' for key, each in value.items()]
    ending = dice.choice(["", ","]) if members else ""
    return "{" + ",".join(members) + ending + gap() + "}"


@seeded(*range(5))
def test_any_change_is_made_and_adding_loses_no_comment(seed):
    dice = random.Random(seed)
    for _ in range(200):
        old, new = document(dice), document(dice)
        text = f"// top\n{commented(dice, old)}"
        changed = changed_to(text, new, "  ")
        assert (json.loads(strict_json(changed)), changed[:7]) == (new, "// top\n")
        added = changed_to(text, {**old, "new": {"k": 1}}, "  ")
        assert re.findall(r"// c|/\* \{", added) == re.findall(r"// c|/\* \{", text)
