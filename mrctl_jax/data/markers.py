"""What the verifier may read in a text beside facts. Each takes a fact's place in a plan row."""

from mrctl_jax.plan import UNNAMED, Fact

ASIDE = Fact(UNNAMED, UNNAMED)  # a claim outside the schema
DENIED = Fact(UNNAMED, "denied")  # the next fact is said not to hold
GARBLED = Fact(UNNAMED, "garbled")  # first in the row: the text is cut off or broken
MISCAST = Fact(UNNAMED, "miscast")  # first in the row: two copied values have each other's roles

MARKERS = (ASIDE, DENIED, GARBLED, MISCAST)
