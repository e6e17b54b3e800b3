"""A claim without its hedge, to learn whether a source denies what it hints at."""

import re

from secondsource.agent.engines.local.extraction.aside_clause import pattern

_PLAINLY = (
    (r"(?:may|might|could) (?:well )?(not )?have\b", r"has \1"),
    (r"(?:may|might|could) (?:well )?(not )?be\b", r"is \1"),
    (r"(?:(?:is|are|was|were) \w+|(?:seem|appear)(?:s|ed)?) to have\b", "has"),
    (r"(?:is|are|was|were) \w+ to be\b|\b(?:seem|appear)(?:s|ed)?(?: to be\b|(?! to| that)\b)", "is"),
    (r"^according to [^,]+,|,? according to [^,]+$|^(?:it|i|we) (?:\w+ ){1,2}that\b", ""),
)


def unhedged(text: str) -> str:
    """Its grammar may suffer, which an entailment model does not mind."""
    for hedge, plain in _PLAINLY:
        text = re.sub(hedge, plain, text, flags=re.I)
    return " ".join(pattern("hedge").sub("", text).split()).lstrip(", ")
