"""`coref-opt fetch`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from coref_opt.cli.help import option

_TO = "Put the corpus in DIR/NAME. [default: your cache folder]"
_MIRROR = "Download from this server, which has GitHub's raw files under the same paths."


def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The corpus: gum, ontogum or litbank.")],
    to: Annotated[Path | None, option("DIR", _TO)] = None,
    mirror: Annotated[str | None, option("URL", _MIRROR)] = None,
) -> None:
    """Download a public corpus and print the folder that it is in.

    \b
    Example:
      coref-opt fetch gum --to corpora
    """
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
