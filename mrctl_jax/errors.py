"""The error that users see as one line, without a traceback."""

import difflib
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
