"""What the readers share: text from bytes, and errors that name their line."""

from duebook.book.errors import Refusal

FILE_LIMIT = 200 * 1000 * 1000


def damaged(line: int, problem: str, advice: str = "Mend it, or export it again.") -> Refusal:
    return Refusal("BAD_FILE", f"At line {line}, {problem}. {advice}", line=line)


def check_length(length: int) -> None:
    if length > FILE_LIMIT:
        raise Refusal("TOO_LONG", f"It is over the limit of {FILE_LIMIT // 10**6} MB. Split it.")


def text_of(data: bytes) -> str:
    """With every line ending as a plain line feed."""
    check_length(len(data))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise damaged(line, "the text is not UTF-8", "Save the file as UTF-8.") from None
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise damaged(line, "there is something other than text", "Save the file as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
