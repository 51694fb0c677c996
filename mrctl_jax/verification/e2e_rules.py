"""Patterns for the ways that E2E texts state each fact.

They are written over lower-case text in which hyphens are spaces and the plan's names are masked.
Earlier rules claim their words first, so "not very expensive" is gone before "expensive" is tried.
"""

import re
from typing import NamedTuple

from mrctl_jax.plan import UNNAMED

PRICE, RATING, FAMILY = "priceRange", "customer rating", "familyFriendly"
_CUISINES = ("American", "Canadian", "Chinese", "French", "Indian", "Italian", "Japanese", "Thai")
VALUES = {
    "name": (),
    "eatType": ("coffee shop", "pub", "restaurant"),
    "food": (*_CUISINES, "English", "fast food"),
    PRICE: ("cheap", "moderate", "expensive", "less than £20", "£20-25", "more than £30"),
    RATING: ("low", "average", "high", "1 out of 5", "3 out of 5", "5 out of 5"),
    "area": ("city centre", "riverside"),
    FAMILY: ("yes", "no"),
    "near": (),
}


class Rule(NamedTuple):
    """Words that state a fact. Its place is that of the group `at`, if there is one.

    A rule without an attribute only takes words out of play.
    """

    attribute: str
    value: str
    pattern: re.Pattern[str]


def _any(*options: str) -> str:
    return f"(?:{'|'.join(options)})"


def _rule(attribute: str, value: str, *options: str) -> Rule:
    return Rule(attribute, value, re.compile(rf"(?<![\w£]){_any(*options)}(?!\w)"))


# Building blocks

_NOT = _any(r"not|non|no|never|\w+n't|(?:is|are|does|do)nt|cannot|nor|neither|without")
_FILLER = _any(
    "very|quite|fairly|rather|pretty|relatively|a bit|a little|slightly|somewhat|only|really",
    "typically|however,?|extremely|so|too|just|also|generally|usually|all|consistently|more",
    "about|around|the|an?",
)
_VERY = f"(?:{_FILLER} )*"
_LINKING = _any(
    "is|are|of|was|were|being|as|at|in|on|for|it|its|has|have|been|that|which|with|by|from|to|be",
    r"tends?|said|considered|rated|ranges?|ranging|falls?|within|customers?|this \w+|however",
)
_LINK = f"(?: {_LINKING}|[:,]){{0,8}}"

_PRICES = _any(
    "pric(?:e|es|ed|ing|ey)(?: ranges?| ranged| point| tag)?",
    "cost(?:s|ing|ed)?",
    "ranged?(?: prices?| priced| pricing)?",
)
_WHOSE = _any("customer|costumer|consumer|customers'?|user|overall|service|satisfaction|star")
_RATINGS = _any(
    f"(?:{_WHOSE} ){{0,3}}(?:rat(?:ings?|ed|es?)|review(?:s|ed)?|rank(?:ed|ings?)|satisfaction)",
    f"(?:{_WHOSE} ){{0,3}}(?:scores?|feedback|recommended|regarded)",
    "customer (?:service|approval)",
)
_CHILDREN = _any("famil(?:y|ies)|child(?:ren)?(?:'?s)?|kid(?:'?s)?|all age(?:s| groups)")
_POUNDS = "(?: ?(?:british )?(?:pounds?|euros?|quid|gbp|£))?"
_TWENTY, _THIRTY = r"£? ?(?:20|twenty)(?:\.00)?", r"£? ?(?:30|thirty)(?:\.00)?"
_UNDER = _any("(?:less|lower|cheaper) th[ae]n|(?:no|not) more than|under|below|up to|less")
_OVER = _any(
    "(?:more|higher|greater) th[ae]n|over|above|upwards? of|from|at least",
    r"exceed\w*|excess of|start\w* at|more",
)
_STARS = {1: "(?:1|one)", 2: "(?:2|two)", 3: "(?:3|three)", 4: "(?:4|four)", 5: "(?:5|five)"}

_PRICE_GRADES = {
    "cheap": _any(
        "(?:below|less than|lower than) average|low(?:er|est|ly)?(?: end)?",
        "cheap(?:ly|er)?|good|great|small|budget",
    ),
    "expensive": _any(
        "(?:above|higher than|more than|over)(?: the)? average|high(?:er|est|ly)?(?: end)?",
        "expensive(?:ly)?|upper|premium",
    ),
    "moderate": _any(
        "moderate(?:ly)?|average(?:ly|d)?|mid(?:dle)?(?: level| range)?|medium(?: range)?",
        "reasonabl[ey]|fair(?:ly)?|decent(?:ly)?|intermediate|standard|normal",
    ),
}
_RATING_GRADES = {
    "low": _any("below average|low(?:er|est|ly)?|poor(?:ly)?|bad(?:ly)?|terrible|negative"),
    "high": _any(
        "above average|high(?:er|est|ly)?|excellent|great|good|well|top|best|outstanding",
        "perfect|positive(?:ly)?|amazing|fantastic|wonderful|rave",
    ),
    "average": _any(
        "average(?:ly)?|moderate(?:ly)?|mid(?: range| level)?|medium|decent(?:ly)?",
        "mediocre|ok(?:ay)?|fair|middling|mixed",
    ),
}


def _grade_first(attribute: str, noun: str, grades: dict[str, str]) -> list[Rule]:
    """As in "high rating"."""
    between = "(?: in| of the| ranging)?"
    return [_rule(attribute, value, f"{grade}{between} {noun}") for value, grade in grades.items()]


def _noun_first(attribute: str, noun: str, grades: dict[str, str]) -> list[Rule]:
    """As in "the rating is rather high"."""
    return [
        _rule(attribute, value, f"{noun}{_LINK} {_VERY}(?P<at>{grade})(?! {_PRICES}| {_RATINGS})")
        for value, grade in grades.items()
    ]


# Rules

_DISTRACTIONS = _rule(
    "",
    "",
    rf"average {_any(_PRICES, _RATINGS)}(?={_LINK} (?:between |less |more |over |under |£|\d))",
    f"average(?= {_RATINGS} (?:is|of) (?:low|high|one|three|five))",
    "(?:on|in) average",
    "moderately(?= expensive| cheap)",
    "french(?= fries)",
)
_AMOUNTS = [
    _rule(PRICE, "£20-25", f"{_TWENTY}{_POUNDS} ?(?:to |and |through )?£? ?(?:25|twenty five)"),
    _rule(
        PRICE,
        "less than £20",
        f"{_UNDER} (?:a |the )?{_TWENTY}",
        f"{_TWENTY}{_POUNDS} (?:or|and) (?:less|under|below|lower)",
    ),
    _rule(
        PRICE,
        "more than £30",
        f"{_OVER} (?:a |the )?{_THIRTY}",
        rf"{_THIRTY}{_POUNDS} (?:(?:or|and) (?:more|over|above|up\w*|higher)|plus)",
    ),
    _rule(PRICE, UNNAMED, r"(?:less than|more than|under|over) (?:£ ?\d+|\d+ ?(?:pounds|£))"),
    *(
        _rule(RATING, f"{n} out of 5", f"{word}(?: stars?)? ?(?:out of|out|of|on|/) ?{_STARS[5]}")
        for n, word in _STARS.items()
    ),
    *(
        _rule(
            RATING,
            f"{n} out of 5",
            f"{word} ?star(?:s|red)?",
            f"{_RATINGS}{_LINK} {_VERY}(?P<at>{word})(?! of)",
            f"{word} {_RATINGS}",
        )
        for n, word in _STARS.items()
    ),
]
_GRADES = [
    _rule(
        RATING,
        "low",
        f"{_NOT} (?:have |got |get )?{_VERY}{_RATING_GRADES['high']} {_RATINGS}",
        f"{_NOT} rated {_VERY}(?:high(?:ly)?|well)",
    ),
    _rule(PRICE, "cheap", f"{_NOT} {_VERY}(?:expensive|pricey|costly|high priced)"),
    _rule(PRICE, "expensive", f"{_NOT} {_VERY}cheap"),
    *_grade_first(PRICE, _PRICES, _PRICE_GRADES),
    *_grade_first(RATING, _RATINGS, _RATING_GRADES),
    *_noun_first(RATING, _RATINGS, _RATING_GRADES),
    *_noun_first(PRICE, _PRICES, _PRICE_GRADES),
    _rule(PRICE, "cheap", "cheap(?:ly|er|est)?|inexpensive(?:ly)?|affordabl[ey]|economical(?:ly)?"),
    _rule(PRICE, "expensive", "expensive(?:ly)?|pricey|pricy|costly|over(?:ly)? ?priced"),
    _rule(PRICE, "moderate", "midrange"),
]
_FAMILIES = [
    _rule(FAMILY, "yes", f"{_NOT} (?:an? |for )?adults? only"),
    _rule(
        FAMILY,
        "no",
        rf"{_NOT}(?: (?!only |but |and |although |though |yet )\w+){{0,5}}? (?P<at>{_CHILDREN})"
        rf"(?: friendly| (?:with|of|or|and) (?:\w+ )?{_CHILDREN})?",
    ),
    _rule(
        FAMILY,
        "no",
        rf"{_CHILDREN} (?:\w+ ){{0,2}}?{_NOT} (?:\w+ )?"
        "(?:allowed|welcomed?|permitted|recommended|friendly|accepted)",
        rf"{_CHILDREN} (?:\w+ ){{0,2}}?(?:unfriendly|unwelcome|prohibited|free|at home)",
        f"(?:unsuitable|unfriendly) (?:for|to) {_CHILDREN}|childless",
    ),
    _rule(FAMILY, "yes", f"adults and {_CHILDREN}|{_CHILDREN} and adults"),
    _rule(FAMILY, "no", "adults?"),
    _rule(FAMILY, "yes", f"{_CHILDREN}(?! (?:run|owned))"),
]
_PLACES_AND_FOOD = [
    _rule("area", "riverside", "river(?:sides?|front|bank)?|water ?(?:front|side)"),
    _rule(
        "area",
        "city centre",
        "(?:cent(?:re|er)|heart|middle) of (?:the )?(?:city|town|cambridge)",
        "(?:(?:city|town)(?:'s)? )?cent(?:re|er)|downtown",
    ),
    _rule("eatType", "coffee shop", "coffee ?(?:shops?|house)|caf[eé]"),
    _rule("eatType", "pub", "pubs?|public house"),
    _rule("food", "fast food", "fast ?foods?"),
    _rule("food", "English", "english|british(?! pounds)"),
    *(_rule("food", cuisine, cuisine.lower()) for cuisine in _CUISINES),
    _rule(
        "food",
        UNNAMED,
        "african|brazilian|caribbean|ethiopian|german|greek|korean|lebanese|mediterranean|mexican",
        "moroccan|persian|polish|portuguese|russian|spanish|swedish|turkish|vietnamese",
    ),
]
RULES = (_DISTRACTIONS, *_AMOUNTS, *_GRADES, *_FAMILIES, *_PLACES_AND_FOOD)

# "Restaurant" is also the everyday word for a pub or a coffee shop, so it counts only on its own.
FALLBACKS = (_rule("eatType", "restaurant", "restaurants?"),)

# Words that can carry a fact, but are too loose to be held against a text that has no such fact.
HINTS = (
    _rule("eatType", "coffee shop", "coffee"),
    _rule("area", "city centre", "city|central(?:ly)?"),
    _rule(PRICE, "cheap", "budget|bargain|competitive(?:ly)?|low end"),
    _rule(PRICE, "moderate", "moderate(?:ly)?|reasonabl[ey]|mid (?:range|level)"),
    _rule(PRICE, "expensive", "high(?:er)? end|upscale|up ?market"),
    _rule(PRICE, "£20-25", "£ ?2[05]"),
    _rule(PRICE, "more than £30", "£ ?30"),
    _rule(RATING, "average", "average|mediocre"),
    _rule(RATING, "high", "(?:high|top) quality"),
    _rule(RATING, "low", "(?:low|poor) quality"),
    _rule("food", "Japanese", "sushi"),
    _rule("food", "Italian", "pasta|spaghetti|pizzas?"),
    _rule("food", "French", "wines?,? (?:and )?cheeses?|cheeses?,? (?:and )?wines?"),
    _rule("food", "fast food", "(?:ham)?burgers?|fries"),
    _rule("food", "English", "breakfasts?"),
)

# What stands right before a fact that is denied, and right before a landmark.
_DENIED = _any(
    "an?|the|in|on|by|at|of|to|near|close|next|very",
    "located|situated|found|serve|offer|have|rated|priced",
)
DENIAL = re.compile(rf"\b{_NOT} (?:{_DENIED} ){{0,4}}$")
NEARNESS = (
    r"\b(?i:near(?:by)?|close (?:to|by)|next to|opposite|beside|across from|not far from)"
    "(?: to)?(?: [Tt]he)? "
)
