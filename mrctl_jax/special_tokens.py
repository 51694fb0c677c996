"""The ids that open every vocabulary. No text can spell one: tokenising splits at `[`."""

SPECIAL_TOKENS = ("[pad]", "[start]", "[end]", "[unknown]")
PAD, START, END, UNKNOWN = range(len(SPECIAL_TOKENS))
