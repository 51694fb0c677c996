"""The error that users see as one line, without a traceback."""

import difflib
import importlib.util
from collections.abc import Iterable

_MOST_LISTED = 12


class InputError(ValueError):
    """A plan, file, config or model directory that cannot be used, and why."""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """An error for a name that is not among the valid ones, with the nearest of them.

    >>> print(unknown("attribute", "fod", ["name", "food"]))
    unknown attribute 'fod'; did you mean 'food'? (valid: name, food)
    """
    names = {option.casefold(): option for option in valid}
    nearest = difflib.get_close_matches(name.casefold()[:100], names, n=1)
    hint = f"; did you mean {names[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(list(names.values())[:_MOST_LISTED]) + ", ..." * (len(names) > _MOST_LISTED)
    return InputError(f"unknown {what} {name[:100]!r}{hint} (valid: {listed})")


def require_extra(extra: str, *modules: str) -> None:
    """Raises `InputError`, which names the extra that brings them, unless all are installed."""
    if absent := [module for module in modules if not importlib.util.find_spec(module)]:
        raise InputError(
            f'{absent[0]} comes with an extra: in the checkout, run pip install ".[{extra}]"'
        )
