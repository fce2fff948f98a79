"""The `seqgrain` command. Each command imports what it needs when it runs, so help is instant."""

import os
import signal
import sys
import warnings
from typing import Any

import click

from ..errors import SeqgrainError
from . import aligning, fitting, orienting, searching, simulating, strands

# What a closed terminal or a job scheduler sends.
_STOPS = [
    getattr(signal, name)
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGUSR1", "SIGUSR2")
    if hasattr(signal, name)
]


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Our matrices are tiny, and starting a pool for them takes longer than they do.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Exiting, where the default is to die, lets unfinished output files be removed.
        caught = [number for number in _STOPS if signal.getsignal(number) == signal.SIG_DFL]
        for number in caught:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: click.echo(
                    f"Warning: {message}", err=True
                )
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (SeqgrainError, OSError, MemoryError) as error:
            raise click.ClickException(str(error) or "out of memory") from None
        finally:
            for number in caught:
                signal.signal(number, signal.SIG_DFL)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="seqgrain")
def main() -> None:
    """Learn alignment scores and strand models from your own sequences, and apply them.

    An input is a file, a folder of files, or - for standard input, and may be compressed. Results
    go to standard output unless -o names a file, whose suffixes choose its format and compression.
    """


for _module in fitting, aligning, searching, simulating, strands, orienting:
    for _command in _module.COMMANDS:
        main.add_command(_command)
