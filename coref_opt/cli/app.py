"""The `coref-opt` command."""

from __future__ import annotations

import gc
import io
import os
import sys
import warnings
from typing import Annotated, NoReturn

import typer

import coref_opt
from coref_opt.cli.build import build
from coref_opt.cli.certify import certify
from coref_opt.cli.combine import combine
from coref_opt.cli.compare import compare
from coref_opt.cli.compile import compile
from coref_opt.cli.convert import convert
from coref_opt.cli.explain import explain
from coref_opt.cli.fetch import fetch
from coref_opt.cli.help import GroupedCommand, GroupedCommands
from coref_opt.cli.report import report
from coref_opt.cli.resolve import resolve
from coref_opt.cli.score import score
from coref_opt.cli.solve import solve
from coref_opt.cli.train import train
from coref_opt.plumbing.errors import InputError, InputWarning, UnwritableError

_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Imports and inputs make many objects, and leave no garbage among them.

_COMMANDS = {
    "Find the best clustering": (compare, solve, certify),
    "Look into the results of compare": (explain, report),
    "Make problem files for the solvers": (build, combine),
    "Work with corpora": (score, convert, fetch),
    "Resolve coreference in parsed text": (train, resolve),
    "Set up": (compile,),
}

app = typer.Typer(cls=GroupedCommands, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for _heading, _commands in _COMMANDS.items():
    for _command in _commands:
        app.command(cls=GroupedCommand, rich_help_panel=_heading)(_command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"coref-opt {coref_opt.__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Tell how far a coreference clustering is from the optimum, and whether that matters.

    A coreference system scores pairs of mentions, and then groups the mentions into clusters. The cost of a
    clustering measures how much it disagrees with the scores. The optimum is the clustering of lowest cost that
    breaks no constraint. A problem is one document's mentions, scores and constraints.

    \b
    To try it on the bundled sample, and to read about a command:
      coref-opt compare --preset klenner-ailloud
      coref-opt compare --help
    """


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status: 0, 2 for bad input or usage, 130 after Ctrl-C, or 1."""
    with warnings.catch_warnings():
        warnings.simplefilter("default", InputWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
        try:
            return app(arguments or ["--help"], prog_name="coref-opt", standalone_mode=False) or 0
        except InputError as error:
            return _fail(str(error), 1 if isinstance(error, UnwritableError) else 2)
        except (KeyboardInterrupt, typer.Abort):
            return 130
        except typer.TyperException as error:
            return _fail(error.format_message(), error.exit_code)
        except OSError as error:
            return _fail(str(error), 1)
        except MemoryError:
            pass  # Reported below, once the traceback has let go of what it holds.
    return _fail("out of memory: the input is too large for this machine", 1)


def main() -> NoReturn:
    # Documents are the unit of parallel work; threads inside libraries would only compete with it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # An ASCII terminal cannot show "B³".
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = run(sys.argv[1:])
    gc.freeze()  # Python would search all objects for cycles once more, which takes a tenth of a short run.
    sys.exit(status)


def _fail(cause: str, status: int) -> int:
    print(f"error: {cause}", file=sys.stderr)
    return status
