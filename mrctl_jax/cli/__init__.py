"""The `mrctl` command: arguments and presentation only.

Each command is a module with `add_arguments(parser)` and `run(arguments) -> exit status`. It
imports what needs JAX inside `run`, so that `--help` is quick.
"""

import argparse
import errno
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from mrctl_jax.cli import (
    annotate,
    augment,
    check,
    evaluate,
    generate,
    prepare,
    refine,
    reproduce,
    score,
    serve,
    train,
)
from mrctl_jax.errors import InputError

_COMMANDS = (
    prepare,
    train,
    generate,
    check,
    annotate,
    refine,
    augment,
    evaluate,
    reproduce,
    score,
    serve,
)
_SPREAD_OVER_PROCESSES = (train, augment, evaluate)
_UNUSABLE = 2
_BROKEN_PIPE = 141  # 128 + SIGPIPE, which Windows has no name for
_DISK_FULL = "the disk is full: make room, and run the same command again"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    description = "Turns facts into text that says exactly those facts, and checks that it did."
    parser = _Parser(prog="mrctl", description=description)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(command=module)
    arguments, rest = parser.parse_known_args(argv)
    if rest and "overrides" not in arguments:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.overrides = rest
    return arguments


def _report_unraisable(unraisable: Any) -> None:
    """When a checkpoint fails, Orbax closes its event loop on each array that is under way."""
    if str(unraisable.exc_value) != "Event loop is closed":
        sys.__unraisablehook__(unraisable)


def _run(arguments: argparse.Namespace, log: logging.Logger) -> int:
    if arguments.command not in _SPREAD_OVER_PROCESSES:
        return int(arguments.command.run(arguments))
    from mrctl_jax import processes

    with processes.join():
        if processes.count() > 1:
            # Gloo writes its own messages to descriptor 1, so the results need another.
            results = os.dup(1) if processes.is_first() else os.open(os.devnull, os.O_WRONLY)
            sys.stdout = os.fdopen(results, "w", encoding="utf-8", errors="backslashreplace")
            os.dup2(2, 1)
            log.setLevel(logging.INFO if processes.is_first() else logging.ERROR)
        return int(arguments.command.run(arguments))


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # results are UTF-8, like the files that we read
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.unraisablehook = _report_unraisable
    gc.set_threshold(100_000)  # by default, collecting takes half of the Python time of a row
    log = logging.getLogger("mrctl_jax")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        arguments = _parse(argv)
        status = _run(arguments, log)
        sys.stdout.flush()
    except BrokenPipeError:  # whoever reads our output, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except (InputError, OSError) as error:
        full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        print("mrctl:", *(_DISK_FULL if full else str(error)).splitlines(), file=sys.stderr)
        return _UNUSABLE
    except KeyboardInterrupt:
        print("mrctl: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return status
