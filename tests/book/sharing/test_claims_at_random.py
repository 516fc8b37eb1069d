"""Three books that take, drop and take back tasks, with pushes that are lost or not heard of."""

import random
from contextlib import ExitStack

from duebook.book.core.command import Result, Write
from duebook.book.sharing.claims import claims_are_due, exchange_claims
from duebook.book.sharing.names import Identity, Names
from duebook.common.caller import SYNC
from tests.support.books import export, one, take
from tests.support.machine import Machine
from tests.support.seeds import seeded

TASKS = ["t1", "t2", "t3"]


class Round(Write[Result]):
    name: str
    branch: dict
    is_pushed: bool = True

    def apply(self, tx):
        tx.is_refresh = True
        names = Names(tx, None, Identity(self.name, f"{self.name}-pc"))
        claims = exchange_claims(tx, None, self.branch["claims"], names).claims
        assert not claims_are_due(tx, None)
        if self.is_pushed:
            self.branch["claims"] = claims
        return Result()


def keepers(name, book):
    """By task, the machine that this book says has it."""
    return [task.state == "claimed" and (task.claimed_on or f"{name}-pc") for task in book.tasks()]


@seeded(0)
def test_every_book_names_the_same_keeper_and_then_writes_nothing(tmp_path_factory, seed):
    chance, branch = random.Random(seed), {"claims": {}}
    with ExitStack() as stack:
        machines, books, agents = {}, {}, {}
        for name in ("ada", "bob", "cy"):
            folder = tmp_path_factory.mktemp(name)
            machine = machines[name] = stack.enter_context(Machine(folder, str(folder / "b.db")))
            machine.clock.advance(days=chance.randint(-400, 400))
            books[name] = machine.open()
            agents[name] = [machine.open(session, client="Codex") for session in "ab"]
        books["ada"].add(["Dig", "Plant", "Water"])
        for name in ("bob", "cy"):
            take(books[name], "book.json", export(books["ada"]))

        def sync(name, is_pushed=True):
            return books[name].run(Round(name, branch, is_pushed), SYNC).revision

        for step in range(1, 201):
            name, roll = chance.choice(list(books)), chance.random()
            if roll < 0.5:
                actor = chance.choice([books[name], *agents[name], *agents[name]])
                one(actor, chance.choice(["claim", "claim", "release"]), chance.choice(TASKS))
            elif roll < 0.9:
                sync(name, is_pushed=chance.random() < 0.75)
            elif roll < 0.98:
                machines[name].clock.advance(minutes=chance.choice([-45, 11, 11, 31, 200]))
            else:
                branch["claims"] = {}
            if step % 10 == 0:
                for each in [*books] * 3:
                    sync(each)
                settled = branch["claims"]
                assert [(sync(each), branch["claims"]) for each in books] == [(None, settled)] * 3
                first, *others = (keepers(*each) for each in books.items())
                assert others == [first] * 2, step
