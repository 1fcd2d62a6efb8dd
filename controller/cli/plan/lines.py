"""The lines that text and Markdown are both made of.

Text from manifests and from GitHub stays text: it never begins a line, and what cannot be printed
is escaped.
"""

from typing import NamedTuple

from controller.lifecycle.contrast import GAP, escaped

MAX_LINE = 2000


class Line(NamedTuple):
    text: str
    color: str | None = None
    # Follows the text, in a quieter style.
    aside: str = ""
    # It is never shortened.
    whole: bool = False

    @property
    def printed(self) -> tuple[str, str]:
        """The text and the aside, safe to show."""
        text = escaped(self.text) if self.whole else printable(self.text)
        return text, f"  {printable(self.aside)}" if self.aside else ""


def printable(text: str) -> str:
    return escaped(text[:MAX_LINE]) + (GAP if len(text) > MAX_LINE else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
