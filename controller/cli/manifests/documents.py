"""Turns YAML or JSON into plain values that remember their lines.

Values are built from the parser's events, without recursion, so that depth and the growth through
aliases are refused before they cost anything. A broken document does not hide the ones after it.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from controller.cli.manifests import scalars
from controller.cli.manifests.mistakes import OverLimit, Unusable

# Schemas that other projects' CRDs hold go to about half of this.
MAX_DEPTH = 100
# What aliases may add to the input in all. A long string counts as several values.
MAX_ALIASED_VALUES = 1_000_000
CHARACTERS_PER_VALUE = 64
# The parser compares each `%TAG` with all before it.
MAX_DIRECTIVES = 100

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_SEPARATOR = re.compile(r"^---(?=\s|$)(.*)", re.MULTILINE)
_JSON_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[{}\[\]\n]|[^\s,:{}\[\]]+')
_DIRECTIVE = re.compile(r"%TAG(?<![^\n\x85\u2028\u2029]....)\s")
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Common causes of a syntax error, which the parser may notice only on the next line.
_SLIPS = (
    (re.compile(r"^ *\t"), "; indent with spaces, not tabs"),
    (re.compile("\xa0"), "; there is a no-break space here or just above"),
    (re.compile("^```"), "; remove the Markdown fence"),
    (re.compile(r"^\s*//"), "; // does not begin a comment"),
)
_MERGE = object()
_NO_KEY = object()

Path = tuple[str | int, ...]
Events = Iterable[tuple[Any, int]]


class Fields(dict[str, Any]):
    __slots__ = ("lines", "repeats")

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        # For a key that is given twice, the line where it came first.
        self.repeats: dict[str, int] = {}

    def at(self, *path: str) -> Any:
        """The value in nested mappings, or `None` if they do not lead to one."""
        value: Any = self
        for name in path:
            value = value.get(name) if isinstance(value, Fields) else None
        return value


class Items(list[Any]):
    __slots__ = ("lines",)

    def __init__(self) -> None:
        self.lines: dict[int, int] = {}


@dataclass(frozen=True, slots=True)
class Document:
    value: Any
    line: int
    # The number of its values, with those that aliases add. 0 for a part of a document.
    size: int = field(default=0, kw_only=True)

    def line_of(self, path: Path) -> int:
        """The line of the field, or of the nearest thing around it that is there."""
        value, line = self.value, self.line
        for step in path:
            if step not in getattr(value, "lines", ()):
                break
            value, line = value[step], value.lines[step]
        return line

    def at(self, path: Path) -> Any:
        """The value of the field, or `None` if it is not there."""
        value = self.value
        for step in path:
            if isinstance(value, Fields):
                value = value.get(step) if isinstance(step, str) else None
            else:
                value = value[step] if step in getattr(value, "lines", ()) else None
        return value

    def remark_on(self, path: Path) -> str:
        """The end of a message, if the field's value is not the one that its line shows."""
        return ""


def texts_in(value: Any) -> Iterator[str]:
    """Every scalar at any depth of a value, as text. Keys are not among them."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
    elif value is not None:
        yield str(value)


class Parser:
    def __init__(self) -> None:
        self._aliased = 0

    def documents(self, text: str) -> Iterator[Document | Unusable]:
        """The documents of a text, without the empty ones. Raises `OverLimit`."""
        for events in [_json_events(text)] if _is_json(text) else _yaml_parts(text):
            try:
                yield from (each for each in self._build(events) if each.value is not None)
            except OverLimit:
                raise
            except Unusable as fault:
                yield fault

    def _build(self, events: Events) -> Iterator[Document]:
        anchors: dict[str, _Node] = {}
        stack: list[_Node] = []
        for event, line in events:
            try:
                node = self._completed(event, line, stack, anchors)
                if node and node.anchor:
                    anchors[node.anchor] = node
                if node and stack:
                    stack[-1].add(node)
                elif node:
                    yield Document(node.value, node.line, size=node.size)
            except ValueError as error:
                raise Unusable(str(error), line) from None

    def _completed(
        self, event: Any, line: int, stack: list["_Node"], anchors: dict[str, "_Node"]
    ) -> "_Node | None":
        match event:
            case yaml.ScalarEvent(value=text):
                plain = not event.style
                as_key = stack and stack[-1].wants_key
                merges = as_key and plain and text == "<<"
                value = _MERGE if merges else scalars.resolve(text, event.tag, plain=plain)
                return _Node(value, line, event.anchor, 1 + len(text) // CHARACTERS_PER_VALUE)
            case yaml.CollectionStartEvent():
                empty = Fields() if isinstance(event, yaml.MappingStartEvent) else Items()
                stack.append(_Node(empty, line, event.anchor))
                _check_depth(len(stack), line)
            case yaml.CollectionEndEvent():
                return stack.pop()
            case yaml.AliasEvent():
                node = self._aliased_node(anchors.get(event.anchor or ""), line)
                _check_depth(len(stack) + node.depth, line)
                return node
        return None

    def _aliased_node(self, anchored: "_Node | None", line: int) -> "_Node":
        if anchored is None:
            raise ValueError("an alias has no finished anchor before it in this document")
        self._aliased += anchored.size
        if self._aliased > MAX_ALIASED_VALUES:
            raise OverLimit(f"aliases add over the limit of {MAX_ALIASED_VALUES:,} values", line)
        return _Node(anchored.value, line, None, anchored.size, anchored.depth)


@dataclass(slots=True)
class _Node:
    value: Any
    line: int
    anchor: str | None
    size: int = 1
    depth: int = 0
    # While a mapping is open: the key that waits for its value, and the keys that were merged in.
    key: Any = _NO_KEY
    key_line: int = 0
    merged: set[str] | None = None

    @property
    def wants_key(self) -> bool:
        return self.key is _NO_KEY and isinstance(self.value, Fields)

    def add(self, child: "_Node") -> None:
        self.size += child.size
        self.depth = max(self.depth, child.depth + 1)
        if isinstance(self.value, Items):
            self.value.lines[len(self.value)] = child.line
            self.value.append(child.value)
        elif self.key is _NO_KEY:
            if isinstance(child.value, Fields | Items):
                raise ValueError("a key is not plain text; is this a template, not yet rendered?")
            self.key, self.key_line = child.value, child.line
        else:
            key, self.key = self.key, _NO_KEY
            if key is _MERGE:
                self._merge(child.value)
            else:
                self._set(scalars.key_of(key), child.value)

    def _set(self, key: str, value: Any) -> None:
        fields = self.value
        if key in fields and key not in (self.merged or ()):
            fields.repeats.setdefault(key, fields.lines[key])
        fields[key], fields.lines[key] = value, self.key_line

    def _merge(self, value: Any) -> None:
        """Applies `<<` as kubectl does: unlike the standard, it overrides the keys before it."""
        self.merged = self.merged or set()
        for other in reversed(value if isinstance(value, Items) else [value]):
            if not isinstance(other, Fields):
                raise ValueError("<< takes a mapping, or a list of them")
            self.value.update(other)
            self.value.lines.update(other.lines)
            self.merged.update(other)


def _check_depth(depth: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise OverLimit(f"values are nested over the limit of {MAX_DEPTH} levels", line)


def _yaml_parts(text: str) -> Iterator[Events]:
    """Split at `---` before parsing, as kubectl does."""
    start, line = 0, 1
    for separator in _SEPARATOR.finditer(text):
        yield _yaml_events(text[start : separator.start()], line)
        line += text.count("\n", start, separator.start())
        start = separator.start()
    yield _yaml_events(text[start:], line)


def _yaml_events(text: str, first_line: int) -> Events:
    separator = _SEPARATOR.match(text)
    if separator and separator[1].strip()[:1] not in ("", "#"):
        raise Unusable("kubectl allows only a comment after ---", first_line)
    if len(_DIRECTIVE.findall(text)) > MAX_DIRECTIVES:
        raise OverLimit(f"a document is over the limit of {MAX_DIRECTIVES} directives", first_line)
    try:
        for event in yaml.parse(text, _LOADER):
            yield event, first_line + (event.start_mark.line if event.start_mark else 0)
    except yaml.MarkedYAMLError as error:
        # Only the parser's own words: the error as a whole may quote the text.
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        if "nesting depth" in str(error.problem):  # Some builds of the parser notice it first.
            _check_depth(MAX_DEPTH + 1, line)
        message = f"is not valid YAML: {error.problem}"
        if error.context_mark and (begun := first_line + error.context_mark.line) != line:
            message += f" {error.context} that begins on line {begun}"
        nearby = text.split("\n")[max(line - first_line - 1, 0) : line - first_line + 1]
        hints = (hint for slip, hint in _SLIPS if any(map(slip.search, nearby)))
        raise Unusable(message + next(hints, ""), line) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.count("\n", 0, max(text.find(chr(error.character)), 0))
        raise Unusable("holds a control character, which YAML does not allow", line) from None


def _is_json(text: str) -> bool:
    """Whether it is one JSON object or several in a row, which YAML could not always read."""
    decoder, position = json.JSONDecoder(), 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        if text[position] != "{":
            return False
        try:
            _, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            return False
    return True


def _json_events(text: str) -> Events:
    brackets = {
        "{": yaml.MappingStartEvent(None, None, True),
        "}": yaml.MappingEndEvent(),
        "[": yaml.SequenceStartEvent(None, None, True),
        "]": yaml.SequenceEndEvent(),
    }
    line = 1
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in brackets:
            yield brackets[token], line
        else:
            quoted = token[0] == '"'
            value = _SURROGATE.sub("\ufffd", json.loads(token)) if quoted else token
            style = '"' if quoted else None
            yield yaml.ScalarEvent(None, None, (True, True), value, style=style), line
