"""How results show in a notebook."""

from collections.abc import Iterable
from html import escape


def html_table(header: Iterable[object], rows: Iterable[Iterable[object]], note: str = "") -> str:
    """Return a table for ``_repr_html_``. Floats get four figures; names stay text.

    >>> html_table(["state"], [["<5"]])
    '<table><tr><th>state</th></tr><tr><td>&lt;5</td></tr></table>'
    """

    def line(tag: str, values: Iterable[object]) -> str:
        texts = (f"{v:.4g}" if isinstance(v, float) else str(v) for v in values)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = line("th", header) + "".join(line("td", row) for row in rows)
    return f"<table>{body}</table>" + (f"<p>{escape(note)}</p>" if note else "")
