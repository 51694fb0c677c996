"""A judge of ViGGO's texts about video games, by rules. It has no part in producing them.

It reads every attribute, and does not judge the dialogue act.
"""

import re
from collections.abc import Iterator, Sequence

from mrctl_jax.data.words import fold, mark
from mrctl_jax.plan import UNNAMED, Fact, Plan, Verdict
from mrctl_jax.plan.entities import MASK

_QUOTED = ("name", "developer", "release_year", "exp_release_date", "specifier")
_NOT = r"(?:\b(?:not|no|never|nor|neither|without|lacks?|lacking|unavailable|cannot)\b|n't\b)"

# Earlier patterns claim their words first.
_VALUES = {
    "esrb": {
        "E 10+ (for Everyone 10 and Older)": (
            r"e ?10\+?(?: \([^)]*\))?|(?:everyone |ages? )?(?:10|ten) (?:and|or) (?:older|up|"
            r"over)"
        ),
        "E (for Everyone)": (
            r"e \(for everyone\)|e rat\w+|rat\w+ e\b|(?:for|to) everyone|all ages|"
            r"family friendly"
        ),
        "T (for Teen)": r"t \(for teen\)|(?<!')t rat\w+|rat\w+ t\b|teen\w*",
        "M (for Mature)": r"m \(for mature\)|(?<!')m rat\w+|rat\w+ m\b|mature|adults?",
    },
    "player_perspective": {
        "first person": r"first person|first(?= (?:and|or) third)|1st person|fps",
        "third person": r"third person|third(?= (?:and|or) first)|3rd person",
        "bird view": r"bird(?:'?s)?(?: eye)?|top down|overhead",
        "side view": r"side (?:view|scroll\w*|perspective)|from the side",
    },
    "genres": {
        "action-adventure": r"action(?: and| packed)? adventures?",
        "real-time strategy": r"real time strateg\w+|rts",
        "turn-based strategy": r"turn based(?: strateg\w+)?",
        "hack-and-slash": r"hack (?:and|n) slash\w*",
        "vehicular combat": r"vehicular combat",
        "text adventure": r"text adventures?",
        "trivia/board game": r"trivia(?:(?:/| and | or | )board games?)?|board games?",
        "point-and-click": r"point (?:and|n) click\w*",
        "driving/racing": r"driving(?:(?:/| and | or | )racing)?|racing|racers?",
        "MMORPG": r"mmorpgs?|mmos?",
        "role-playing": r"role ?play\w*|rpgs?",
        "platformer": r"platformers?|platforming",
        "shooter": r"shooters?|shooting",
        "simulation": r"simulat\w+|sims?",
        "strategy": r"strateg\w+",
        "tactical": r"tactic\w+",
        "puzzle": r"puzzl\w+",
        "sport": r"sports?",
        "adventure": r"adventures?",
        **{genre: genre for genre in ("action", "arcade", "fighting", "indie", "music", "pinball")},
    },
    "platforms": {
        "Nintendo Switch": r"(?:nintendo )?switch",
        "Nintendo": r"nintendo",
        "PlayStation": r"play ?station",
        "Xbox": r"xbox",
        "PC": r"pcs?|windows|computers?",
    },
}
_FEATURES = {
    "has_multiplayer": r"multi ?player|(?P<no>single ?player|solo)|with (?:\w+ )?friends",
    "available_on_steam": r"steam",
    "has_linux_release": r"linux",
    "has_mac_release": r"macs?|macos",
}
_RATINGS = {
    "average": (
        rf"{_NOT} (?:\w+ ){{0,2}}?(?:bad|great|best|special|amazing|outstanding|"
        r"impress\w+)|average|mediocre|ok(?:ay)?|so so|middl\w+|meh|alright|all right|"
        r"decent|mixed|lukewarm|indifferent"
    ),
    "poor": (
        rf"{_NOT} (?:\w+ ){{0,3}}?(?:like|good|enjoy\w*|fan|fun|stand|well|care)|poor\w*|"
        r"bad\w*|terribl\w+|awful|horrible|worst|hated?|dislik\w+|disappoint\w+|boring|low"
    ),
    "excellent": (
        r"excellent\w*|amazing|lov(?:e|ed)|best|fantastic|awesome|favou?rites?|"
        r"outstanding|incredible|great|greatest|highly|brilliant|wonderful|superb|perfect"
    ),
    "good": r"good|like[ds]?|enjoy\w*|fun|well|solid|nice|positive\w*|cool|fan",
}
_NEIGHBOURS = {"excellent": "good", "good": "excellent"}
_CLAUSE = re.compile(
    r"[.!?;]|\b(?:but|though|although|however|while|yet)\b|,? and (?=it|is|has|can|does)|"
    r", (?=it|is|has|and has)"
)
_AFTER = re.compile(
    rf"^(?: (?:or|and|nor) \w+)?(?: (?!and)\w+)? (?:is|are|was|were) ?(?:{_NOT}|unavailable)"
)

type Mention = tuple[int, Fact]


def _matches(pattern: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?:(?<!\w)|(?=n't))(?:{pattern})(?!\w)", text))


def _hidden(text: str, match: re.Match[str]) -> str:
    return text[: match.start()] + MASK * len(match[0]) + text[match.end() :]


def _features(text: str) -> Iterator[Mention]:
    for attribute, pattern in _FEATURES.items():
        for match in _matches(pattern, text)[:1]:
            before = _CLAUSE.split(text[: match.start()])[-1]
            denied = bool(re.search(_NOT, before) or _AFTER.match(text[match.end() :]))
            holds = not (denied or match.groupdict().get("no"))
            yield match.start(), Fact(attribute, "yes" if holds else "no")


def _rating(asked: str, text: str) -> Iterator[Mention]:
    """Praise is everyday talk, so it counts only where a rating is asked for, which wins a tie."""
    found = []
    for value, pattern in _RATINGS.items():
        for match in _matches(pattern, text):
            found.append((value != asked, value != _NEIGHBOURS.get(asked), match.start(), value))
            text = _hidden(text, match)
    for *_, place, value in sorted(found)[:1]:
        yield place, Fact("rating", value)


def read(plan: Plan, text: str) -> Plan:
    """The facts of a text in order of first mention. `plan` supplies the names to look for."""
    quoted = {name: value for name, value in plan.facts if name in _QUOTED and value}
    mentions, masked = [], ""
    for piece, attribute in mark(text, quoted):
        mentions += [(len(masked), Fact(attribute, quoted[attribute]))] if attribute else []
        masked += MASK * len(piece) if attribute else fold(piece).replace("-", " ")
    for year in _matches(r"(?:19|20)\d\d", masked):
        mentions.append((year.start(), Fact("release_year", UNNAMED)))
    for attribute, values in _VALUES.items():
        for value, pattern in values.items():
            for match in _matches(pattern, masked):
                mentions.append((match.start(), Fact(attribute, value)))
                masked = _hidden(masked, match)
    mentions += _features(masked)
    if asked := dict(plan.facts).get("rating"):
        mentions += _rating(asked, masked)
    return Plan(tuple(dict.fromkeys(fact for _, fact in sorted(mentions))))


class ViggoJudge:
    """A `Verifier` for itemised plans. An attribute with no value, which is asked about, passes."""

    def verify(self, plans: Sequence[Plan], texts: Sequence[str]) -> list[Verdict]:
        """One verdict for each plan and its text."""
        verdicts = []
        for plan, text in zip(plans, texts, strict=True):
            asked = {name for name, value in plan.spoken if not value}
            wanted, found = (
                Plan(tuple(fact for fact in some.spoken if fact.attribute not in asked))
                for some in (plan, read(plan, text))
            )
            verdicts.append(Verdict.compare(wanted, found))
        return verdicts
