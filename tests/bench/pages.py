"""Writes generated tables and charts into the pages under docs/."""

import re
from pathlib import Path
from typing import Any, Iterable, Sequence

from matplotlib import rc_context


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def fill(page: Path, blocks: dict[str, str]) -> None:
    """Replaces what lies between `<!-- name -->` and `<!-- /name -->`, for each named block."""
    text = page.read_text()
    for name, block in blocks.items():
        span = re.search(f"<!-- {name} -->\n(.*?)<!-- /{name} -->", text, re.DOTALL)
        if not span:
            raise SystemExit(f"{page} has no <!-- {name} --> and <!-- /{name} --> markers.")
        text = f"{text[:span.start(1)]}\n{block}\n\n{text[span.end(1):]}"
    page.write_text(text)


def save_chart(figure: Any, path: Path) -> None:
    """Without a date or random ids, the file changes only when the figures do."""
    with rc_context({"svg.hashsalt": "auraknn", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
