"""Whether a claim that no evidence settles is only the author's impression."""

from secondsource.agent.engines.local.extraction.asides import is_colour
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim


def is_only_colour(claim: Claim, reader: Reader) -> bool:
    sentences = reader.sentences(claim.text, claim.context if reader.brain else ())
    return all(is_colour([word.token for word in sentence.words]) for sentence in sentences)
