"""How well the rules draft, and what it takes to read a large transcript."""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from benchmarks.harness import print_table
from duebook.drafting.draft import draft_tasks
from duebook.drafting.outline import strip_markup
from duebook.drafting.reading import read_bytes, read_path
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


def score(name, tasks, labels, fits):
    """The right, drafted and labelled counts. Each label is good for one task."""
    missed, wrong = list(labels), []
    for task in tasks:
        if (label := next((each for each in missed if fits(task, each)), None)) is None:
            wrong.append(task.text)
        else:
            missed.remove(label)
    if "--errors" in sys.argv and (missed or wrong):
        print(f"{name}: missed {missed}, wrong {wrong}")
    return len(tasks) - len(wrong), len(tasks), len(labels)


def holds(task, label):
    return all(part.casefold() in task.text.casefold() for part in label.split(" & "))


def labelled(name):
    text = "".join(path.read_text("utf-8") for path in sorted(LABELLED.glob(f"{name}*.toml")))
    for title, case in tomllib.loads(text).items():
        tasks = draft_tasks(read_bytes(case["text"].encode())).tasks
        yield score(title, tasks, case["tasks"], holds)


def samples(meetings):
    for name, facts in json.loads((TRANSCRIPTS / "expected.json").read_bytes())["files"].items():
        if (facts["format"] == "ami") != meetings:
            continue
        tasks = draft_tasks(read_path(TRANSCRIPTS / name)).tasks
        if meetings:
            # An action item is a paraphrase, so a task fits if it quotes a line linked to it.
            lines = (TRANSCRIPTS / name).read_text("utf-8").splitlines()
            linked = [
                [lines[n - 1] for n in item["evidence_lines"]] for item in facts["action_items"]
            ]
            yield score(
                name, tasks, linked, lambda t, said: t.quote in strip_markup(" ".join(said))
            )
        else:
            left = [
                step["title"] for step in facts["last_plan"] or () if step["status"] != "completed"
            ]
            yield score(name, tasks, left, holds)


def accuracy_row(name, scores):
    scores = list(scores)
    right, drafted, wanted = map(sum, zip(*scores, strict=True))
    empty = [count == 0 for _, count, labels in scores if not labels]
    ratios = [right / max(drafted, 1), right / wanted]
    return [name, len(scores), wanted, drafted, *ratios, f"{sum(empty)} of {len(empty)}"]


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
    rows = [
        accuracy_row("Model-labelled, tuned on", labelled("tuning")),
        accuracy_row("Model-labelled, written after the rules", labelled("unseen")),
    ]
    if TRANSCRIPTS.is_dir():
        rows.append(accuracy_row("Agent transcripts, tuned on", samples(meetings=False)))
        rows.append(accuracy_row("AMI meetings, not tuned on", samples(meetings=True)))
    counts = ["Conversations", "Tasks", "Drafted"]
    print_table(["Set", *counts, "Precision", "Recall", "Rightly empty"], rows)
    print(AMI_CREDIT, end="\n\n")
    if "--errors" not in sys.argv:
        print_table(
            ["100 MB transcript", "Turns", "Read (s)", "Peak memory (MB)", "Rules (s)"],
            [size_row("Mostly tool output", 150, True), size_row("All talk", 0, False)],
        )


if __name__ == "__main__":
    main()
