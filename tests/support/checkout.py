"""A git checkout on a scratch machine, with agents that work in it."""


class Checkout:
    def __init__(self, machine, folder):
        self.machine, self.folder = machine, folder

    def git(self, *arguments):
        self.machine.git(self.folder, *arguments)

    def commit(self, subject, name=None, content=None):
        (self.folder / (name or f"{subject}.txt")).write_bytes(content or f"{subject}\n".encode())
        self.git("add", "--all")
        self.git("commit", "-m", subject)

    def worktree(self, branch):
        folder = self.machine.folder / f"tree-{branch}"
        self.git("worktree", "add", "-b", branch, folder)
        return Checkout(self.machine, folder)

    def open(self, session=None, **caller):
        return self.machine.open(session, cwd=self.folder, **caller)

    def agent(self, session="a"):
        """A function that applies one operation as that agent."""
        book = self.open(session)

        def apply(op, task="t1", project=None, **fields):
            self.machine.clock.advance(seconds=1)
            book.news()
            (outcome,) = book.update([{"op": op, "task": task, **fields}], project=project).outcomes
            assert outcome.ok, outcome.message

        return apply

    def credited(self, task="t1"):
        """The subjects of a task's commits, its branch, and the codes of the remarks."""
        found = self.open().evidence(task)
        codes = [found.unavailable_code, *(remark.code for remark in found.remarks)]
        return [commit.subject for commit in found.commits], found.branch, *filter(None, codes)
