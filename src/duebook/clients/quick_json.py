"""`json.loads` and `json.dumps` for the hooks, straight from the C code that those two call.

Importing `json` also imports `re` and compiles six patterns, which adds two thirds to the time
that Python takes to start. `_json` is not public, so `json` takes over whatever fails here.
"""

import _json


class _Reading:
    """The defaults of `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(text: str) -> object:
    try:
        value, end = _json.make_scanner(_Reading)(text, 0)  # pyright: ignore[reportArgumentType]
        if not text[end:].strip():
            return value
    except Exception:
        pass
    import json

    return json.loads(text)


def dumps(value: object) -> str:
    try:
        encode = _json.make_encoder(
            None, str, _json.encode_basestring_ascii, None, ": ", ", ", False, False, True
        )
        return "".join(encode(value, 0))
    except Exception:
        import json

        return json.dumps(value)
