"""The ids that open every vocabulary."""

SPECIAL_TOKENS = ("<pad>", "<start>", "<end>", "<unknown>")
PAD, START, END, UNKNOWN = range(len(SPECIAL_TOKENS))
