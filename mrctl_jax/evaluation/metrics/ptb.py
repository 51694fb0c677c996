"""The tokens that the COCO caption tools get from Stanford's PTB tokenizer, without Java.

As in that lexer, the longest match wins. Punctuation is dropped, but brackets are not: the tools
lower-case `-LRB-` before they look for it.
"""

import functools
import re

_LETTER, _ALNUM = r"[^\W\d_½¼¾]", r"[^\W_½¼¾]"
_WORD = rf"{_LETTER}{_ALNUM}*(?:[.!?]{_LETTER}{_ALNUM}*)*"
_PART = rf"(?:[dolDOL]'(?={_ALNUM}{{2}}))?{_ALNUM}+"
_CLITIC = r"'(?i:s|m|d|re|ve|ll)(?![A-Za-z])"
_ABBREVIATIONS = (
    "mr|mrs|ms|dr|drs|prof|st|ste|mt|ft|ave|blvd|rd|sq|jr|sr|bros|inc|co|cos|corp|ltd|plc|dept|univ"
    "|assn|bldg|tel|est|ext|etc|al|seq|vs|cf|gen|col|lt|capt|sgt|rev|gov|sen|rep|esq|ph\\.d"
    "|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec|mon|tue|tues|wed|thu|thurs|fri"
)

# A pattern's group, if it has one, is the token. What follows it only counts towards the length.
_RULES = [
    re.compile(pattern)
    for pattern in (
        r"(?i)(can)not|(gon|wan)na|(got)ta|(lem|gim)me|('t)(?:is|was)",
        r"([A-Za-z]*[A-MO-Za-mo-z])(?i:n't)",
        rf"({_WORD}){_CLITIC}",
        rf"(?i:n't)(?![A-Za-z])|{_CLITIC}",
        rf"(?i:{_ABBREVIATIONS})\.|[A-Za-z](?:\.[A-Za-z])*\.",
        _WORD,
        rf"({_WORD}\.|{_PART}(?:-{_PART})*\.)[,;:]",
        rf"{_PART}(?:[-_]{_PART})*",
        r"[A-Za-z0-9][A-Za-z0-9.,]*(?:-[A-Za-z0-9]+)+",
        r"[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}(?:/[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}){1,2}",
        r"[-+]?(?:\d*(?:[.:,]\d+)+|\d+)",
        r"[A-Z]+(?:[+&][A-Z]+)+|[A-Z]*\$|[Cc]\+\+|#[A-Za-z]+|@[A-Za-z_]\w*",
        rf"(?i:'n'|'em|'till?|'cause|'[2-9]0s|'\d\d$|[ldjy]'|ol')|[A-HJ-XZn]'{_LETTER}{{2,}}",
        rf"{_LETTER}+[aeiouyAEIOUY]'[aeiouA-Z]{_LETTER}*",
        r"https?://[^\s\"<>|()]+[^\s\"<>|.!?(){},-]|[A-Za-z0-9][^\s\"<>|()]*@[^\s\"<>|()]*\w",
        r"</?[A-Za-z][\w:.-]*/?>|([<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]])(?![A-Za-z0-9])",
        r"[?!]+|\.{3,}|-+|\*+|_+|#+|@+|<<|>>|.",
    )
]
_SPELLINGS = {"£": "#", "€": "$", "¢": "cents", "½": "1/2", "¼": "1/4", "¾": "3/4"} | {
    bracket: f"-{name}b-"
    for bracket, name in zip("()[]{}", ("lr", "rr", "ls", "rs", "lc", "rc"), strict=True)
}
_DROPPED = re.compile(
    r"""[.?!,:;'"`\u2018\u201c\u201d«»\u2013—…\U00010000-\U0010ffff]|\.{3,}|-{1,4}"""
)

# Two uses of a full stop depend on the next word: "No. 5" keeps it, and "plan B. The" does not.
_NUMBER_FOLLOWS = re.compile(r"(?i)(?:nos?|figs?|ca|art|pp|op)\.")
_SENTENCE_START = re.compile(
    "A|About|After|An|As|At|But|He|Her|Here|However|If|In|It|Last|Many|More|Now|Once|One|Other|Our"
    "|She|Since|So|Some|Such|That|The|Their|Then|There|These|They|This|We|What|When|While|Yet|You"
)


@functools.lru_cache(maxsize=1 << 16)
def _split(chunk: str) -> tuple[str, ...]:
    tokens, position = [], 0
    while position < len(chunk):
        matches = filter(None, (rule.match(chunk, position) for rule in _RULES))
        match = max(matches, key=re.Match.end)
        token = match[match.lastindex or 0]
        position += len(token)
        if not _DROPPED.fullmatch(token):
            token = _SPELLINGS.get(token, token)
            tokens.append(token.replace("(", "-lrb-").replace(")", "-rrb-").lower())
    return tuple(tokens)


@functools.lru_cache(maxsize=1 << 16)
def tokenize(text: str) -> tuple[str, ...]:
    """Lower-case words.

    >>> " ".join(tokenize("It isn't cheap (£20-25), in St. Ives."))
    "it is n't cheap -lrb- # 20-25 -rrb- in st. ives"
    """
    chunks = text.replace("\u2019", "'").replace("&amp;", "&").split()
    tokens: list[str] = []
    for chunk, following in zip(chunks, [*chunks[1:], ""], strict=False):
        if following[:1].isdigit() and _NUMBER_FOLLOWS.fullmatch(chunk):
            tokens.append(chunk.lower())
        elif len(chunk) == 2 and _SENTENCE_START.fullmatch(following):
            tokens += _split(chunk.removesuffix("."))
        else:
            tokens += _split(chunk)
    return tuple(tokens)
