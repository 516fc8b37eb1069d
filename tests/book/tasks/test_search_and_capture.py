import pytest

from duebook.book.tasks.filing.capture import ParseCapture, ParseDate


def found(book, search, **options):
    return [task.id for task in book.tasks(search=search, **options)]


def test_a_tag_is_found_by_its_sign_in_any_spelling(book):
    book.add(
        [
            {"text": "Logo", "tags": ["Désign"]},
            {"text": "Hire", "tags": ["designer"]},
            "Design the form",
            "Ask in #design",
            {"text": "Form", "tags": ["ops", "design"]},
        ]
    )
    assert found(book, "#design") == ["t1", "t4", "t5"]
    assert found(book, "#desi") == ["t1", "t2", "t4", "t5"]
    assert found(book, "form #DESIGN") == found(book, "#design #ops") == ["t5"]
    assert found(book, "#") == ["t4"]
    assert found(book, "#form") == []


def test_an_id_finds_its_task_first_and_only_where_the_caller_looks(machine, book):
    book.add(["Follows t2", "Second", "Third"])
    book.update([{"op": "complete", "task": "t2"}, {"op": "remove", "task": "t3"}])
    machine.open(project="blog").add("Elsewhere")
    assert found(book, "T2") == ["t2", "t1"]
    assert found(book, "t2", offset=1) == ["t1"]
    assert (found(book, "t3"), found(book, "t3", archived=True)) == ([], ["t3"])
    assert found(book, "t1, t4") == ["t1", "t4"]
    assert found(machine.open(project="shop"), "t4") == found(book, "t99999999999") == []


@pytest.mark.parametrize("tags", ["#ops, #web", "#ops,#web", "#ops; #web.", "＃ops，＃web。"])
def test_punctuation_is_no_part_of_a_typed_tag(laptop, tags):
    (task,) = laptop.open().call(ParseCapture, text=f"Renew {tags}").tasks
    assert (task.text, task.tags) == ("Renew", ["ops", "web"])


def test_a_time_alone_is_on_the_given_day(laptop):
    def read(text):
        return laptop.open().call(ParseDate, text=text, day="2027-07-01").moment

    assert (read("16:00"), read("tomorrow")) == ("2027-07-01T16:00:00+02:00", "2027-01-03")
