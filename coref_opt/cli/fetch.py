"""`coref-opt fetch`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer


def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="gum, ontogum or litbank.")],
    to: Annotated[Path | None, typer.Option(metavar="DIR", help="Put it in DIR/NAME, not in the cache.")] = None,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A server that has GitHub's raw files under the same paths."),
    ] = None,
) -> None:
    """Download a public corpus and print its folder."""
    from rich.console import Console
    from rich.progress import track

    from coref_opt.corpus.download import default_cache, download, public_corpus

    corpus = public_corpus(name)
    folder = (to or default_cache()) / name
    print(f"Source: https://github.com/{corpus.repository}/tree/{corpus.commit}", file=sys.stderr)
    print(f"Licence: {corpus.licence}", file=sys.stderr)
    console = Console(stderr=True)
    arriving = download(corpus, folder, mirror)
    for _ in track(arriving, name, len(corpus.checksums), console=console, disable=not console.is_terminal):
        pass
    print(folder)
