"""From the bytes of an SGF file to the nodes of a game's main line, and back.

sgfmill parses the grammar. This module first repairs what sgfmill cannot read: encodings in which
a byte of a character looks like a bracket, and common mistakes of programs that write SGF.
"""

import codecs
import re
from collections.abc import Sequence
from typing import TypeAlias

from sgfmill import sgf_grammar

from azero.errors import AzeroError
from azero.records.record import pick_game

Node: TypeAlias = dict[str, list[str]]
"""The values of each property, by its name."""

_DECLARED_ENCODING = re.compile(rb"[(;\]\s]CA\s*\[\s*([\w.:-]+)\s*\]", re.IGNORECASE)
_WIDER_ENCODINGS = {
    "ascii": "cp1252",
    "big5": "cp950",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
}
"""Files name the standard on the left, and use the characters that its successor added."""
_FALSE_ESCAPE = re.compile(r"[^\x00-\x7f]\\\][\s;()]*[A-Z]{1,2}\[[^\]\\]{0,100}\]")
"""Read in the wrong encoding, the last byte of a character escapes the bracket after it."""
_PIECE = re.compile(
    r"""\[ (?: [^\\\]]++ | \\. )*+ \]?            # a value, which stays as it is
      | (?P<name> [A-Za-z]+ )
      | (?P<bare> \( ) (?= \s* [A-Za-z]+ \s* \[ )  # a first node without its semicolon
    """,
    re.VERBOSE | re.DOTALL,
)
_ENCODING_HINT = "save it as UTF-8, or name its encoding, as in CA[Shift_JIS]"


def is_sgf(data: bytes, suffix: str) -> bool:
    """By the file's name, or else by its start: `(;` or a property in parentheses."""
    start = re.match(rb"[^\w#(]*\(\s*(;|[A-Za-z]+\s*\[)", data)
    return suffix.lower() == ".sgf" or start is not None


def read_main_line(data: bytes, number: int) -> tuple[list[Node], int]:
    """The nodes of game `number`, which follow each first variation, and the number of games."""
    text = _decode(data)
    repaired = _PIECE.sub(_repair, text).encode("utf-8", "replace")
    spans, end = [], 0
    while (found := sgf_grammar.tokenise(repaired, end))[0]:
        spans.append((end, end := found[1]))
    if not spans:
        hint = "; save it as UTF-8" if "\0" in text else ""
        raise AzeroError(f"it is not valid SGF: no game starts with (; in it{hint}")
    start, end = pick_game(spans, number)
    try:
        tree = sgf_grammar.parse_sgf_game(repaired[start:end])
    except ValueError as error:
        cause = str(error)
        if "end of SGF" in cause and (stray := repaired[end:].lstrip()):
            line = repaired.count(b"\n", 0, len(repaired) - len(stray)) + 1
            cause = f"unexpected text in line {line}: {stray[:20].decode(errors='ignore')!r}"
        hint = "" if text.isascii() else f"; if its text is the cause, {_ENCODING_HINT}"
        raise AzeroError(f"it is not valid SGF: {cause}{hint}") from error
    nodes = [
        {name: [sgf_grammar.text_value(v).decode() for v in values] for name, values in n.items()}
        for n in sgf_grammar.main_sequence_iter(tree)
    ]
    return nodes, len(spans)


def format_nodes(nodes: Sequence[Node]) -> bytes:
    """One game without variations, in UTF-8."""
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence = [
        {
            name: [sgf_grammar.escape_text(value.encode("utf-8", "replace")) for value in values]
            for name, values in node.items()
            if values
        }
        for node in nodes
    ]
    return bytes(sgf_grammar.serialise_game_tree(tree))


def _repair(piece: re.Match[str]) -> str:
    """A name in mixed case, such as `AddBlack`, is old SGF for `AB`, which sgfmill knows."""
    if piece["name"] and piece["name"].islower():
        return piece["name"].upper()
    return "(;" if piece["bare"] else piece[0]


def _decode(data: bytes) -> str:
    """The text, in the encoding that `CA` declares. A byte that is wrong in it costs no move."""
    declared = {name.decode() for name in _DECLARED_ENCODING.findall(data)}
    text = data.decode("utf-8-sig", "replace")
    is_utf8 = "\ufffd" not in text or "\ufffd".encode() in data
    # Editors convert a file to UTF-8 and leave CA as it was. Characters of three bytes, as Chinese
    # and Japanese ones are, do not come about by chance. ESC starts the 7-bit encodings.
    is_plain = data.isascii() and b"\x1b" not in data
    if is_utf8 and (is_plain or not declared or max(text) >= "\u0800"):
        return text
    encodings = set(map(_encoding, declared)) or {"latin-1"}  # the standard's default
    if len(encodings) > 1:
        raise AzeroError("its games are in different encodings; keep each in a file of its own")
    (encoding,) = encodings
    text = data.decode(encoding, "replace")
    if not (is_utf8 and encoding == "utf-8") and _FALSE_ESCAPE.search(text):
        raise AzeroError(f"its text cannot be told from its moves; {_ENCODING_HINT}")
    return text


def _encoding(declared: str) -> str:
    try:
        name = declared.lower().removeprefix("x-").replace("windows-31j", "cp932")
        name = codecs.lookup(name.replace("windows-", "cp")).name
        if b"(;B[]".decode(name, "replace") == "(;B[]":
            return _WIDER_ENCODINGS.get(name, name)
    except (LookupError, UnicodeError):
        pass
    raise AzeroError(f"its encoding, CA[{declared[:40]}], cannot be read; save it as UTF-8")
