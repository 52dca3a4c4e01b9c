"""HTML in which text stays text: any string is escaped unless a function here made it."""

from html import escape
from typing import Iterable


class Html(str):
    """Markup, as opposed to text."""


def join(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def void(name: str, /, **attributes: str) -> Html:
    """An element with no content. In an attribute's name, write `class_` and `http_equiv`."""
    pairs = "".join(f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'
                    for key, value in attributes.items())
    return Html(f"<{name}{pairs}>")


def tag(name: str, /, *content: str, **attributes: str) -> Html:
    return Html(f"{void(name, **attributes)}{join(content)}</{name}>")


def table(header: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "") -> Html:
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body, class_=kind), class_="scroll")


def folded(title: str, *content: str) -> Html:
    return tag("details", tag("summary", title), *content)
