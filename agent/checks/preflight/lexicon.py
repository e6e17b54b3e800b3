"""Whether a word is an ordinary one, by the dictionary."""

import re

from secondsource.tools.english.lexicon import function_words
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline
from secondsource.tools.text.known_names import name_words

_SPANISH_FORM = re.compile(
    r"\w{2,}(?:mente|ando|iendo|amos|emos|imos|aron|ieron|aban?|ad[oa]s?|id[oa]s?|[aei]rse)"
)
_PREFIX = re.compile(r"^(?:re|un|non|pre|post|over|under|multi|co|sub|mid|anti)(?=\w{4})")


def is_common(word: str, lang: str) -> bool:
    """Whether a folded word is an ordinary one. For Spanish only its ending can tell."""
    if word in function_words(lang) or word in name_words("ordinary"):
        return True
    if lang == "es":
        return bool(_SPANISH_FORM.fullmatch(word))
    english = english_for(load_pipeline())
    if english.is_common(word) or english.is_common(_PREFIX.sub("", word).removesuffix("ly")):
        return True
    # The dictionary lacks "smartphones" and "onboarding". Names are compounds too, but seldom inflected ones.
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 3))
    return (
        word.endswith(("s", "ing"))
        and len(word) > 8
        and any(all(map(english.is_common, pair)) for pair in halves)
    )
