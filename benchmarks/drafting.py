"""How well a drafter drafts, and what it takes to read a large transcript.

With --prompts FOLDER, what a client would be asked is written there, with no labels. Have any model
answer each NAME.txt in NAME.json, then score those with --answers FOLDER.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import tomllib
from collections import namedtuple
from itertools import accumulate
from pathlib import Path

from benchmarks.harness import print_table
from duebook.common.errors import Refusal
from duebook.drafting.answers import letters_and_digits
from duebook.drafting.draft import draft_tasks
from duebook.drafting.drafters import CLIENT_PART_BYTES, DRAFTERS, RULES, model_for
from duebook.drafting.reading import read_bytes, read_path
from duebook.settings import Settings
from tests.support.machine import SAMPLES

LABELLED = Path(__file__).with_name("conversations")
TRANSCRIPTS = SAMPLES / "transcripts"
AMI_CREDIT = (
    "The AMI meetings and their action items, which people labelled, are from the AMI Meeting "
    "Corpus (AMI Consortium; Carletta et al., 2005), under CC BY 4.0."
)
MEASURE = """
import resource, sys, time
from pathlib import Path
from duebook.drafting.draft import draft_tasks
from duebook.drafting.reading import read_path
began = time.perf_counter()
conversation = read_path(Path(sys.argv[1]))
read = time.perf_counter()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak *= 1 if sys.platform == "darwin" else 1024
tasks = draft_tasks(conversation).tasks if sys.argv[2] == "True" else None
print(len(conversation.turns), read - began, peak / 1e6, time.perf_counter() - read)
"""


Case = namedtuple("Case", "name conversation labels fits")


class Folder:
    """Stands for a model, with a file for the question and one for the answer."""

    label, part_bytes = "the answer's file", CLIENT_PART_BYTES

    def __init__(self, folder, case, is_answered):
        self.path, self.is_answered = folder / case.name.replace("/", "-"), is_answered

    def ask(self, question, _):
        if self.is_answered:
            return self.path.with_suffix(".json").read_text("utf-8")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.with_suffix(".txt").write_text(
            f"=== System prompt\n{question.instructions}\n\n"
            f"=== JSON schema of the reply\n{json.dumps(question.schema)}\n\n"
            f"=== User message\n{question.text}\n",
            "utf-8",
        )
        return '{"tasks": []}'


def score(case, model=None, errors=False):
    """The right, ticked and labelled counts. Each label is good for one task."""
    tasks = [task for task in draft_tasks(case.conversation, model).tasks if task.found]
    missed, wrong = list(case.labels), []
    for task in tasks:
        if (label := next((each for each in missed if case.fits(task, each)), None)) is None:
            wrong.append(task.text)
        else:
            missed.remove(label)
    if errors and (missed or wrong):
        print(f"{case.name}: missed {missed}, wrong {wrong}")
    return len(tasks) - len(wrong), len(tasks), len(case.labels)


def holds(task, label):
    return all(part.casefold() in task.text.casefold() for part in label.split(" & "))


def labelled(name):
    text = "".join(path.read_text("utf-8") for path in sorted(LABELLED.glob(f"{name}*.toml")))
    for number, case in enumerate(tomllib.loads(text).values(), 1):
        # A case's title may give its labels away.
        yield Case(f"{name}-{number:02}", read_bytes(case["text"].encode()), case["tasks"], holds)


def samples(meetings):
    if not TRANSCRIPTS.is_dir():
        return
    for name, facts in json.loads((TRANSCRIPTS / "expected.json").read_bytes())["files"].items():
        if (facts["format"] == "ami") != meetings:
            continue
        conversation = read_path(TRANSCRIPTS / name)
        if meetings:
            yield Case(name, conversation, facts["action_items"], quotes_evidence(name))
        else:
            steps = facts["last_plan"] or ()
            left = [step["title"] for step in steps if step["status"] != "completed"]
            yield Case(name, conversation, left, holds)


def quotes_evidence(name):
    """An action item is a paraphrase, so a task fits if its quote overlaps a line linked to it."""
    lines = (TRANSCRIPTS / name).read_text("utf-8").splitlines()
    spoken = [letters_and_digits(line.partition(": ")[2]) for line in lines]
    said, ends = "".join(spoken), [0, *accumulate(map(len, spoken))]

    def fits(task, item):
        quote = letters_and_digits(task.quote)
        return any(
            quote in said[max(0, ends[line - 1] - len(quote) + 1) : ends[line] + len(quote) - 1]
            for line in item["evidence_lines"]
        )

    return fits


SETS = {
    "tuning": ("Model-labelled, tuned on", lambda: labelled("tuning")),
    "unseen": ("Model-labelled, not tuned on", lambda: labelled("unseen")),
    "agents": ("Agent transcripts, tuned on", lambda: samples(meetings=False)),
    "ami": ("AMI meetings, not tuned on", lambda: samples(meetings=True)),
}


def accuracy_row(name, scores):
    right, ticked, wanted = map(sum, zip(*scores, strict=True))
    empty = [count == 0 for _, count, labels in scores if not labels]
    ratios = [right / ticked if ticked else "none ticked", right / wanted]
    return [name, len(scores), wanted, ticked, *ratios, f"{sum(empty)} of {len(empty)}"]


def write_transcript(path, tool_output_lines):
    """100 MB from Claude Code: rounds of a prompt, a reply and a tool's output."""
    reply = "I read the module. The parser keeps its state between calls, which explains it. " * 4
    output = (
        "    total = sum(line.price * line.count for line in order.lines)\n" * tool_output_lines
    )
    messages = [
        ("user", "Why does the second call give another total?"),
        ("assistant", [{"type": "text", "text": reply}, {"type": "tool_use", "name": "Read"}]),
        ("user", [{"type": "tool_result", "content": output}]),
    ]
    with path.open("w", encoding="utf-8") as file:
        number = 0
        while file.tell() < 10**8:
            for kind, content in messages:
                links = {"uuid": f"{number + 1:036}", "parentUuid": f"{number:036}"}
                row = {"type": kind, **links, "message": {"role": kind, "content": content}}
                file.write(json.dumps(row) + "\n")
                number += 1


def size_row(name, tool_output_lines, with_draft):
    with tempfile.TemporaryDirectory(prefix="duebook-bench-") as folder:
        write_transcript(path := Path(folder, "large.jsonl"), tool_output_lines)
        figures = subprocess.check_output([sys.executable, "-c", MEASURE, path, str(with_draft)])
    turns, reading, peak, drafted = map(float, figures.split())
    return [name, int(turns), reading, peak, drafted if with_draft else "not run"]


def main():
    parser = argparse.ArgumentParser(prog="./dev bench drafting", description=__doc__)
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--with", dest="drafter", choices=DRAFTERS, default=RULES)
    way.add_argument("--prompts", type=Path, metavar="FOLDER")
    way.add_argument("--answers", type=Path, metavar="FOLDER")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--errors", action="store_true", help="list each mistake")
    options = parser.parse_args()
    folder = options.prompts or options.answers

    def scored(case):
        if folder:
            return score(case, Folder(folder, case, bool(options.answers)), options.errors)
        return score(case, model_for(options.drafter, Settings()), options.errors)

    try:
        scores = {SETS[key][0]: list(map(scored, SETS[key][1]())) for key in options.sets}
    except (Refusal, OSError) as error:
        sys.exit(str(error))
    if options.prompts:
        return
    rows = [accuracy_row(name, each) for name, each in scores.items() if each]
    counts = ["Conversations", "Tasks", "Ticked"]
    print_table(["Set", *counts, "Precision", "Recall", "Rightly empty"], rows)
    print(AMI_CREDIT, end="\n\n")
    if not sys.argv[1:]:
        print_table(
            ["100 MB transcript", "Turns", "Read (s)", "Peak memory (MB)", "Rules (s)"],
            [size_row("Mostly tool output", 150, True), size_row("All talk", 0, False)],
        )


if __name__ == "__main__":
    main()
