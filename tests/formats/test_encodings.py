"""Text as Excel and PowerShell save it, and files that are not text."""

import gzip
import io
import tarfile
import zipfile
from contextlib import closing

import apsw
import pytest

from duebook.book.transfer.reasons import Reason
from duebook.common.errors import Refusal
from duebook.drafting.reading import read_bytes
from duebook.formats.registry import read_file
from tests.support import conversations


@pytest.mark.parametrize(
    ("title", "encoding", "guessed"),
    [
        ("Réviser le devis", "cp1252", ["Windows-1252"]),
        ("Pay €5 – “now”", "cp1252", ["Windows-1252"]),
        ("BMW prüfen", "cp1252", ["Windows-1252"]),
        ("修改报价", "gb18030", ["GB 18030"]),
        ("Größe 上线 ✅", "utf-16", None),
        ("Größe 上线 ✅", "utf-8-sig", None),
        ("a’b", "utf-8", None),
        ("ÉÉ", "utf-8", None),
        ("# -*- coding: cp1252 -*- Café", "utf-8", None),
    ],
)
@pytest.mark.parametrize(
    ("name", "layout"), [("a.csv", "text;due\r\n{};2027-05-04\r\n"), ("a.md", "- [ ] {}\r\n")]
)
def test_text_is_read_in_its_encoding_and_a_guess_is_named(name, layout, title, encoding, guessed):
    command = read_file(name, layout.format(title).encode(encoding))
    assert [entry.text for entry in command.entries] == [title]
    assert command.remarks.get(Reason.ENCODING) == guessed


def test_an_encoding_that_is_not_known_is_refused_with_its_line():
    with pytest.raises(Refusal, match=r"At line 2, .*Save the file as UTF-8"):
        read_file("a.csv", "text\nПроверить смету и отправить клиенту\n".encode("cp1251"))


def test_a_conversation_in_utf_16_is_read_as_in_utf_8():
    data = conversations.codex()
    assert read_bytes(data.decode().encode("utf-16")) == read_bytes(data)


def zipped(*names):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in names:
            archive.writestr(name, "- [ ] Dig")
    return data.getvalue()


def tarred():
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("plan.md"))
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("plan.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(20), "a picture"),
        ("-", b"\xff\xd8\xff\xe0\0\x10JFIF\0", "a picture"),
        ("plan.txt", b"%PDF-1.4\n1 0 obj\n<< >>\nendobj\n", "a PDF"),
        ("plan.txt", b"{\\rtf1\\ansi Dig}", "an office document"),
        ("-", zipped("[Content_Types].xml", "_rels/.rels", "xl/workbook.xml"), "sheet as CSV"),
        ("-", zipped("[Content_Types].xml", "_rels/.rels", "word/document.xml"), "document"),
        ("jobs.numbers", zipped("Index/Document.iwa"), "sheet as CSV"),
        ("plan.zip", zipped("plan.md"), "an archive. Unpack it"),
        ("plan.gz", gzip.compress(b"- [ ] Dig", mtime=0), "an archive"),
        ("plan.tar", tarred(), "an archive"),
        ("call.wav", b"RIFF\x24\0\0\0WAVEfmt ", "a recording"),
        ("tool", b"\x7fELF" + bytes(60), "not a text file"),
    ],
    ids=range(12),
)
@pytest.mark.parametrize("format_name", [None, "csv"])
def test_a_file_that_is_not_text_is_called_what_it_is(name, data, words, format_name):
    with pytest.raises(Refusal, match=words):
        read_file(name, data, format_name)


@pytest.mark.parametrize("title", ["BMW service", "MZ review", "GIF89a support", "ID3 tags"])
def test_text_that_begins_as_a_binary_file_does_is_text(title):
    assert [entry.text for entry in read_file("todo.txt", title.encode()).entries] == [title]


def test_a_snapshot_is_pointed_to_restore_and_another_database_to_its_export(laptop):
    laptop.run("add", "Dig")
    laptop.run("backup", "--output", "copy.db")
    assert "duebook backup restore" in laptop.run("import", "copy.db", status=1)
    with closing(apsw.Connection(str(laptop.home / "beads.db"))) as db:
        db.execute("CREATE TABLE issues (title)")
    assert "bd export" in laptop.run("import", "beads.db", status=1)
