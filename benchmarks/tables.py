"""Printing and saving tables, each a list of rows by its title."""

import json


def cell(value):
    if isinstance(value, dict):
        return "{value:.2f} [{low:.2f}, {high:.2f}]".format(**value)
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def markdown(title, rows):
    lines = [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (width - 1) + ":" for width in widths])
    body = "".join(f"| {' | '.join(map(str.rjust, line, widths))} |\n" for line in lines)
    return f"## {title}\n\n{body}"


def publish(tables, folder):
    text = "\n".join(markdown(title, rows) for title, rows in tables.items())
    (folder / "tables.md").write_text(text, encoding="utf-8")
    (folder / "tables.json").write_text(json.dumps(tables, indent=1), encoding="utf-8")
    print(text)
