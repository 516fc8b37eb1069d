"""Drafting by rules: one pass over the conversation, in which tasks open and close."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from duebook.common.text import LONG_TEXT_LIMIT, name_key, shorten
from duebook.drafting import phrases
from duebook.drafting.commitments import commitments
from duebook.drafting.conversation import AGENT, Conversation, DraftedTask, Turn
from duebook.drafting.outline import Listing, OutlineItem, outline, unmarked
from duebook.drafting.phrases import is_action, keywords

LONGEST_SENTENCE = 600
REACH = 200
"""How many of the latest tasks a remark can be about. It keeps the pass linear."""
CLAUSE_END = re.compile(r"[;；]|,? (?:but|mais) |，(?=但|不过|另外)")


class Open(Struct):
    task: DraftedTask
    words: frozenset[str]
    number: int | None = None


class Drafter:
    def __init__(self) -> None:
        self.open: dict[str, Open] = {}
        self.last_plan: list[Open] = []
        """The listed tasks of the latest turn that had any: what "step 2" and "all done" mean."""
        self.just_opened: list[Open] = []
        self.asked_how = False

    def read(self, turn: Turn, is_answered: bool, is_last: bool) -> None:
        if phrases.DECLINED.match(turn.text) and len(self.just_opened) == 1:
            self._close(self.just_opened)
        before, self.just_opened = self.just_opened, []
        listed: list[Open] = []
        for block in outline(turn.text):
            if isinstance(block, Listing):
                listed += self._read_list(block, turn)
            elif len(block) <= LONGEST_SENTENCE:
                self._read_sentence(block, turn.speaker, before, is_answered, is_last)
        self.last_plan = listed[-REACH:] or self.last_plan
        self.asked_how = bool(phrases.HOW_TO.match(turn.text))

    def _read_sentence(
        self, sentence: str, speaker: str, before: list[Open], is_answered: bool, is_last: bool
    ) -> None:
        # An agent does at once what it announces, and what it is asked.
        promises = speaker != AGENT or is_last or bool(phrases.LATER.search(sentence))
        said = f"{speaker}: {sentence}" if speaker else sentence
        for clause in CLAUSE_END.split(sentence):
            texts = commitments(clause, promises, requests=speaker != AGENT and not is_answered)
            # "Let's drop the cache" is a task, unless the cache was one.
            is_remark = not texts or phrases.DROPPED.match(texts[0])
            latest = [] if texts else self.just_opened or before
            if is_remark and self.open and (with_bounds := self._settled_by(clause, latest)):
                self._close(with_bounds)
                continue
            for text in texts:
                self.just_opened += self._add(DraftedTask(text, sentence, description=said))

    def _read_list(self, listing: Listing, turn: Turn) -> list[Open]:
        heading, items = listing.heading, listing.items
        lead = f"{heading} {listing.lead}"[-LONGEST_SENTENCE:]
        is_plan = _is_plan(lead, listing, self.asked_how)
        is_report = phrases.FINISHED.search(lead.strip()) and not phrases.TO_DO.search(lead)
        if turn.is_plan or (is_plan and phrases.REVISED.search(lead)):
            self._close(self.last_plan)
        is_title = phrases.TO_DO.search(heading) or re.search(r"\bplan\b|计划", heading, re.I)
        group = "" if is_title else heading.rstrip(":： ")
        opened: list[Open] = []
        for item in items:
            if item.ticked or (is_report and not is_plan and item.ticked is None):
                self._close(self._same_as(item.text, group, opened))
            elif item.ticked is False or (is_plan and not phrases.OPTIONAL.search(item.text)):
                for task in _tasks_of(item, group):
                    opened += self._add(task, item.number, siblings=opened)
            elif not phrases.NOT_A_PLAN.search(lead):
                is_person = turn.speaker != AGENT
                for text in commitments(item.text[:LONGEST_SENTENCE], is_person, requests=False):
                    self._add(DraftedTask(text, unmarked(item.line)))
        return opened

    def _settled_by(self, clause: str, latest: list[Open]) -> list[Open]:
        """The tasks that `clause` calls finished or dropped."""
        dropped = phrases.DROPPED.search(clause)
        marker = dropped or phrases.FINISHED.search(clause)
        if not marker or clause.endswith(("?", "？")) or phrases.HEDGE.search(clause):
            return []
        if not dropped and phrases.NOT_YET.search(clause):
            return []
        if numbers := set(_numbers(clause)):
            return [each for each in self.last_plan if each.number in numbers]
        pieces = re.split(r"[,，]", clause)
        piece = next((each for each in pieces if marker[0] in each), clause)
        meant = [
            each for part in re.split(r" and | et |和", piece) for each in self._meant_by(part)
        ]
        if meant := meant or self._meant_by(pieces[0]):
            return meant
        if dropped:
            return latest if len(latest) == 1 and len(keywords(clause)) <= 3 else []
        return self.last_plan if phrases.EVERYTHING.search(piece) and "test" not in piece else []

    def _latest(self) -> Iterator[Open]:
        return islice(reversed(self.open.values()), REACH)

    def _meant_by(self, remark: str) -> list[Open]:
        """The task that shares the most words with a remark, if it shares enough of them."""
        words = keywords(remark)
        subject = keywords(phrases.DROPPED.sub(" ", phrases.FINISHED.sub(" ", remark)))
        best = max(self._latest(), key=lambda each: len(each.words & words), default=None)
        shared = len(best.words & words) if best else 0
        # "I added the flag" says nothing of "Add the cache".
        if best is None or (subject and not best.words & subject):
            return []
        return [best] if shared and shared * 2 >= min(len(best.words), len(subject)) else []

    def _same_as(self, text: str, group: str, siblings: Sequence[Open]) -> list[Open]:
        """The tasks that say much the same as `text`, but for its siblings and other steps'."""
        words, apart = keywords(text), set(map(id, siblings[-REACH:]))
        return [
            each
            for each in self._latest()
            if (each.words <= words or words <= each.words) and id(each) not in apart
            if not group or each.task.group in ("", group)
            if len(each.words & words) > 0.6 * len(each.words | words) or each.task.text == text
        ]

    def _add(
        self, task: DraftedTask, number: int | None = None, siblings: Sequence[Open] = ()
    ) -> list[Open]:
        """A task that is said again takes the later wording and place."""
        self._close(self._same_as(task.text, task.group, siblings))
        added = self.open[_key(task)] = Open(task, keywords(task.text), number)
        return [added]

    def _close(self, closed: list[Open]) -> None:
        for each in closed:
            self.open.pop(_key(each.task), None)


def draft_by_rules(conversation: Conversation) -> list[DraftedTask]:
    drafter, turns = Drafter(), conversation.turns
    for place, turn in enumerate(turns, 1):
        is_last = place == len(turns)
        drafter.read(turn, not is_last and turns[place].speaker == AGENT, is_last)
    return [each.task for each in drafter.open.values()]


def _key(task: DraftedTask) -> str:
    return name_key(f"{task.group}/{task.text}")


def _is_plan(lead: str, listing: Listing, answers_how: bool) -> bool:
    items = listing.items
    if phrases.TO_DO.search(lead):
        return not phrases.FINISHED.search(lead) or not re.search(r"tasks|tâches|任务", lead, re.I)
    if phrases.NOT_A_PLAN.search(lead):
        return False
    actions = sum(
        is_action(item.text)
        or is_action(re.split(r" ?[:：] ?", item.text)[-1])
        or bool(_steps(item))
        for item in items
    )
    if phrases.NAMED_PLAN.search(lead) and items[0].number is not None:
        return sum(bool(phrases.STATEMENT.match(item.text)) for item in items) * 2 < len(items)
    if phrases.PLAN.search(lead):
        return actions * 3 >= len(items)
    if answers_how:  # instructions, which nobody has undertaken to follow
        return False
    is_ordered = len(items) > 1 and (items[0].number is not None or not listing.lead)
    return is_ordered and actions * 3 >= len(items) * 2 and not phrases.FINISHED.search(lead)


def _steps(item: OutlineItem) -> list[OutlineItem]:
    """The tasks below an item that only names a phase."""
    if is_action(item.text) and " " in item.text:
        return []
    lists = (each for each in outline("\n".join(item.below)) if isinstance(each, Listing))
    below = [each for listing in lists for each in listing.items]
    return below if below and sum(is_action(each.text) for each in below) * 2 > len(below) else []


def _tasks_of(item: OutlineItem, group: str) -> list[DraftedTask]:
    text = item.text.rstrip(".。:：;； ") or item.text
    if steps := _steps(item):
        return [task for step in steps for task in _tasks_of(step, text)]
    details = shorten("\n".join(item.below), LONG_TEXT_LIMIT // 8)
    return [DraftedTask(text, unmarked(item.line), group, details)]


def _numbers(clause: str) -> Iterator[int]:
    for named in phrases.NUMBERED.findall(clause):
        for first, last in re.findall(r"(\d+)(?: ?(?:[-–到à]|to) ?(\d+))?", named):
            yield from range(int(first), int(last or first) + 1)
