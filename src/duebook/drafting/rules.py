"""Drafting by rules: one pass over the conversation, in which tasks open and close."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from msgspec import Struct

from duebook.common.text import LONG_TEXT_LIMIT, name_key, shorten
from duebook.drafting import phrases
from duebook.drafting.commitments import commitments
from duebook.drafting.conversation import AGENT, Conversation, DraftItem, Turn
from duebook.drafting.outline import Listing, OutlineItem, outline, strip_markup
from duebook.drafting.phrases import is_action, keywords

LONGEST_SENTENCE = 600
LONGEST_LABEL = 60
LOOKBACK = 200
"""How many of the latest tasks a remark can be about. It keeps the pass linear."""
CLAUSE_END = re.compile(r"[;；]|,? (?:but|mais) |，(?=但|不过|另外)")


class OpenTask(Struct):
    task: DraftItem
    words: frozenset[str]
    number: int | None = None


class Reader:
    def __init__(self, lists_only: bool) -> None:
        self.lists_only = lists_only
        self.open: dict[str, OpenTask] = {}
        self.last_plan: list[OpenTask] = []
        """The listed tasks of the latest turn that had any: what "step 2" and "all done" mean."""
        self.just_opened: list[OpenTask] = []
        self.asked_how = False
        """Whether the previous turn asked how to do something."""

    def read(self, turn: Turn, is_answered: bool, is_last: bool) -> None:
        if phrases.DECLINED.match(turn.text) and len(self.just_opened) == 1:
            self._close(self.just_opened)
        before, self.just_opened = self.just_opened, []
        listed: list[OpenTask] = []
        for block in outline(turn.text):
            if isinstance(block, Listing):
                listed += self._read_list(block, turn)
            elif len(block) <= LONGEST_SENTENCE and not self.lists_only:
                self._read_sentence(block, turn.speaker, before, is_answered, is_last)
        self.last_plan = listed[-LOOKBACK:] or self.last_plan
        self.asked_how = bool(phrases.HOW_TO.match(turn.text))

    def _read_sentence(
        self, sentence: str, speaker: str, before: list[OpenTask], is_answered: bool, is_last: bool
    ) -> None:
        # What an agent announces or is asked is usually done at once, so it leaves no task.
        promises = speaker != AGENT or is_last or bool(phrases.LATER.search(sentence))
        said = f"{speaker}: {sentence}" if speaker else sentence
        for clause in CLAUSE_END.split(sentence):
            texts = commitments(clause, promises, requests=speaker != AGENT and not is_answered)
            # "Let's drop the cache" is a new task, unless it drops an open task about the cache.
            is_remark = not texts or phrases.DROPPED.match(texts[0])
            latest = [] if texts else self.just_opened or before
            if is_remark and self.open and (closed := self._closed_by(clause, latest)):
                self._close(closed)
                continue
            for text in texts:
                self.just_opened.append(self._add(DraftItem(text, sentence, description=said)))

    def _read_list(self, listing: Listing, turn: Turn) -> list[OpenTask]:
        heading, items = listing.heading, listing.items
        lead = f"{heading} {listing.lead}"[-LONGEST_SENTENCE:]
        is_plan = _is_plan(lead, listing, self.asked_how)
        if self.lists_only and not _is_headed_as_to_do(listing):
            items, is_plan = [item for item in items if item.ticked is not None], False
        is_report = phrases.FINISHED.search(lead.strip()) and not phrases.TO_DO.search(lead)
        if turn.is_plan or (is_plan and phrases.REVISED.search(lead)):
            self._close(self.last_plan)
        is_title = phrases.TO_DO.search(heading) or re.search(r"\bplan\b|计划", heading, re.I)
        group = "" if is_title else heading.rstrip(":： ")
        opened: list[OpenTask] = []
        for item in items:
            if item.ticked or (is_report and not is_plan and item.ticked is None):
                self._close(self._same_as(item.text, group, opened))
            elif item.ticked is False or (is_plan and not phrases.OPTIONAL.search(item.text)):
                for task in _tasks_of(item, group):
                    opened.append(self._add(task, item.number, siblings=opened))
            elif not (self.lists_only or phrases.NOT_A_PLAN.search(lead)):
                is_person = turn.speaker != AGENT
                for text in commitments(item.text[:LONGEST_SENTENCE], is_person, requests=False):
                    self._add(DraftItem(text, strip_markup(item.line)))
        return opened

    def _closed_by(self, clause: str, latest: list[OpenTask]) -> list[OpenTask]:
        """The tasks that `clause` calls finished or dropped."""
        dropped = phrases.DROPPED.search(clause)
        marker = dropped or phrases.FINISHED.search(clause)
        if not marker or clause.endswith(("?", "？")) or phrases.HEDGE.search(clause):
            return []
        if not dropped and phrases.NOT_YET.search(clause):
            return []
        if numbers := set(_step_numbers(clause)):
            return [each for each in self.last_plan if each.number in numbers]
        pieces = re.split(r"[,，]", clause)
        piece = next((each for each in pieces if marker[0] in each), clause)
        subjects = re.split(r" and | et |和", piece)
        meant = [task for subject in subjects for task in self._meant_by(subject)]
        meant = meant or self._meant_by(pieces[0])
        if meant:
            return meant
        if dropped:
            # A short "never mind" is about the one task that was just opened.
            is_short = len(keywords(clause)) <= 3
            return latest if is_short and len(latest) == 1 else []
        # "All done" closes the plan, but "all tests are done" does not.
        if phrases.EVERYTHING.search(piece) and "test" not in piece:
            return self.last_plan
        return []

    def _latest(self) -> Iterator[OpenTask]:
        return islice(reversed(self.open.values()), LOOKBACK)

    def _meant_by(self, remark: str) -> list[OpenTask]:
        """The task that shares the most words with a remark, if it shares enough of them."""
        words = keywords(remark)
        subject = keywords(phrases.DROPPED.sub(" ", phrases.FINISHED.sub(" ", remark)))
        best = max(self._latest(), key=lambda each: len(each.words & words), default=None)
        shared = len(best.words & words) if best else 0
        # "I added the flag" says nothing of "Add the cache".
        if best is None or (subject and not best.words & subject):
            return []
        return [best] if shared and shared * 2 >= min(len(best.words), len(subject)) else []

    def _same_as(self, text: str, group: str, siblings: Sequence[OpenTask]) -> list[OpenTask]:
        """The tasks that say much the same as `text`, ignoring siblings and other steps."""
        words = keywords(text)
        sibling_ids = set(map(id, siblings[-LOOKBACK:]))
        same: list[OpenTask] = []
        for other in self._latest():
            if not (other.words <= words or words <= other.words) or id(other) in sibling_ids:
                continue
            if group and other.task.group not in ("", group):
                continue
            shares_most_words = len(other.words & words) > 0.6 * len(other.words | words)
            if shares_most_words or other.task.text == text:
                same.append(other)
        return same

    def _add(
        self, task: DraftItem, number: int | None = None, siblings: Sequence[OpenTask] = ()
    ) -> OpenTask:
        """Open a task. One that is said again takes the later wording and position."""
        self._close(self._same_as(task.text, task.group, siblings))
        added = self.open[_key(task)] = OpenTask(task, keywords(task.text), number)
        return added

    def _close(self, closed: list[OpenTask]) -> None:
        for each in closed:
            self.open.pop(_key(each.task), None)


def draft_by_rules(conversation: Conversation, *, lists_only: bool) -> list[DraftItem]:
    """With `lists_only`, nothing counts but boxes and lists that are headed as things to do."""
    reader, turns = Reader(lists_only), conversation.turns
    for turn, following in zip_longest(turns, turns[1:]):
        is_answered = following is not None and following.speaker == AGENT
        reader.read(turn, is_answered, is_last=following is None)
    return [each.task for each in reader.open.values()]


def _key(task: DraftItem) -> str:
    return name_key(f"{task.group}/{task.text}")


def _is_headed_as_to_do(listing: Listing) -> bool:
    """By a label such as "Action items:", and not by a sentence that happens to say "tasks"."""
    lead = listing.lead
    if lead and not lead.endswith((":", "：")):
        return bool(phrases.TO_DO.fullmatch(lead))
    labels = (listing.heading, lead)
    return any(len(label) <= LONGEST_LABEL and phrases.TO_DO.search(label) for label in labels)


def _is_plan(lead: str, listing: Listing, answers_how: bool) -> bool:
    """Whether a list holds things to do, judging by its introduction and its items."""
    items = listing.items
    if phrases.TO_DO.search(lead):
        is_report = phrases.FINISHED.search(lead) and re.search(r"tasks|tâches|任务", lead, re.I)
        return not is_report
    if phrases.NOT_A_PLAN.search(lead):
        return False
    if phrases.NAMED_PLAN.search(lead) and items and items[0].number is not None:
        statements = sum(1 for item in items if phrases.STATEMENT.match(item.text))
        return statements < len(items) / 2
    actions = sum(1 for item in items if _is_actionable(item))
    if phrases.PLAN.search(lead):
        return actions >= len(items) / 3
    if answers_how:  # instructions, which nobody has promised to follow
        return False
    is_ordered = len(items) > 1 and (items[0].number is not None or not listing.lead)
    return is_ordered and actions >= len(items) * 2 / 3 and not phrases.FINISHED.search(lead)


def _is_actionable(item: OutlineItem) -> bool:
    """Whether an item starts with a verb, perhaps after a "label:", or has tasks below it."""
    after_label = re.split(r" ?[:：] ?", item.text)[-1]
    return is_action(item.text) or is_action(after_label) or bool(_phase_items(item))


def _phase_items(item: OutlineItem) -> list[OutlineItem]:
    """The tasks below an item that only names a phase."""
    if is_action(item.text) and " " in item.text:
        return []
    lists = [block for block in outline("\n".join(item.below)) if isinstance(block, Listing)]
    children = [child for listing in lists for child in listing.items]
    actions = sum(1 for child in children if is_action(child.text))
    return children if actions > len(children) / 2 else []


def _tasks_of(item: OutlineItem, group: str) -> list[DraftItem]:
    text = item.text.rstrip(".。:：;； ") or item.text
    if children := _phase_items(item):
        return [task for child in children for task in _tasks_of(child, text)]
    details = shorten("\n".join(item.below), LONG_TEXT_LIMIT // 8)
    return [DraftItem(text, strip_markup(item.line), group, details)]


def _step_numbers(clause: str) -> Iterator[int]:
    for named in phrases.STEP_NUMBERS.findall(clause):
        for first, last in re.findall(r"(\d+)(?: ?(?:[-–到à]|to) ?(\d+))?", named):
            yield from range(int(first), int(last or first) + 1)
