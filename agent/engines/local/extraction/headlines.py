"""Whether a heading or a label asserts something, or only names a topic.

The parser is poor at titles, so this goes by the dictionary and by where a word stands.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from secondsource.agent.engines.local.extraction.aside_clause import among, is_outcome
from secondsource.agent.engines.local.extraction.fields import has_a_sign
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.clauses import is_clause
from secondsource.tools.english.pipeline import English
from secondsource.tools.english.syntax import Name, Sentence, Word
from secondsource.tools.text.negation import negators
from secondsource.tools.text.vocabulary import listed

_LONGEST_TOPIC = 3
_WORD = re.compile(r"[^\W\d_][\w'’-]*")


def in_sentence_case(title: str, reader: Reader) -> str:
    """The title without its headline capitals. "Acme Wins Contract" would be taken for one name."""
    english, found = reader.english, _WORD.findall(title)
    telling = [word for word in found if not english.is_function_word(word)]
    if len(telling) < 2 or not all(word[0].isupper() for word in telling) or _is_one_name(found, english):
        return title
    marks = reader.names.marks(title.lower(), reader.today) + reader.names.marks(title, reader.today)
    kept = [mark for mark in marks if not isinstance(mark, Name) or mark.slugs]

    def lowered(word: re.Match[str]) -> str:
        is_kept = not word.start() or any(mark.start <= word.start() < mark.end for mark in kept)
        return word[0].lower() if english.is_common(word[0]) and not is_kept else word[0]

    return _WORD.sub(lowered, title)


def _is_one_name(found: Sequence[str], english: English) -> bool:
    """Whether it names a firm or a person, whatever verb it may hold: "Acme Pumps Ltd", "Bob Marks"."""
    first, *rest = (word.lower() for word in found)
    if len(rest) == 1 and first in listed("names", "given"):
        return english.lemma(rest[0], "noun") is not None
    return len(rest) <= 2 and rest[-1] in listed("names", "legal_forms")


def asserts(title: Sentence, english: English) -> bool | None:
    """Whether a title states something.

    None where its form does not tell, so that it is to be read like any other sentence.
    """
    said = [word for word in title.words if not word.is_punctuation]
    if not said or title.words[-1].text == "?":
        return None
    if has_a_sign(title.text):
        return True
    if any(word.quantity for word in said):
        return None
    if said[0].lower in ("what", "who", "where", "when", "how", "which"):
        return None if any(is_outcome(word.token) or word.tag == "VBD" for word in said[1:]) else False
    if is_clause(title) and len(said) > _LONGEST_TOPIC and not among(said[-1].token, "text", "topics"):
        return None
    if len(said) > 1 and (
        _has_a_verb(said, english, is_stopped=title.words[-1].text == ".") or _describes(said, english)
    ):
        return True
    is_plain = not any(
        word.tag in ("VBD", "VBN", "JJS", "RBS") or word.root == "be" or among(word.token, "features")
        for word in said
    )
    is_short = len(said) <= _LONGEST_TOPIC and not any(word.mark for word in said)
    is_named = (
        is_short or (among(said[-1].token, "text", "topics") and not said[-1].is_verb) or len(said) == 1
    )
    return False if is_plain and is_named and not any(word.dep == "dobj" for word in said[2:]) else None


def _has_a_verb(said: Sequence[Word], english: English, is_stopped: bool) -> bool:
    """A word after the first that can be its verb: "Acme lands deal", "Audit passed", "Costs soar"."""
    is_a_sentence = is_stopped and (said[0].pos in ("DET", "PRON") or said[0].name is not None)
    names_a_text = among(said[-1].token, "text", "topics")
    for at, (before, word) in enumerate(pairwise(said), 1):
        lemma = None if word.mark else english.lemma(word.lower, "verb")
        if lemma is None or english.is_function_word(before.lower) or english.is_function_word(word.lower):
            continue
        if word.lower.endswith("ing"):
            is_verb = is_outcome(word.token)
        elif lemma == word.lower:
            is_verb = before.is_plural and not names_a_text
        elif word.lower.endswith("s"):
            goes_on = at + 1 < len(said) and said[at + 1].pos not in ("ADP", "CCONJ")
            is_telling = goes_on or is_outcome(word.token) or not english.lemma(lemma, "noun")
            is_verb = (is_a_sentence or (is_telling and before.pos != "ADJ")) and not names_a_text
        else:
            is_verb = True
        if is_verb:
            return True
    return False


def _describes(said: Sequence[Word], english: English) -> bool:
    """It says how a thing is or went, unlike "Overdue invoices" or "Revenue growth", which pick a subject."""
    if said[-1].lower in ("up", "down", "again") and (said[-2].is_noun or said[-2].mark):
        return True
    is_of_one = said[0].lower in ("a", "an", "another") or any(among(word.token, "periods") for word in said)
    for word, after in zip(said, [*said[1:], None], strict=True):
        is_of_nothing = after is not None and among(after.token, "vague", "text")
        if word.mark or is_of_nothing or among(word.token, "signposts", "judging", "colour", "vague"):
            continue
        if word.lower in negators() or word.lower in ("yes", "zero") or word.lower.endswith("-free"):
            return True
        is_adjective = word.pos == "ADJ" and english.lemma(word.lower.rpartition("-")[2], "noun") is None
        is_predicate = after is None or after.pos == "ADP"
        if word.tag in ("JJR", "RBR") or among(word.token, "grading") or (is_adjective and is_predicate):
            return True
        modifies = after is not None and after.is_noun and not among(after.token, "text", "topics")
        if word.pos == "ADJ" and is_of_one and modifies:
            return True
    return _tells_an_outcome(said)


def _tells_an_outcome(said: Sequence[Word]) -> bool:
    """Any word for one does, except as the noun of a plain compound, or in a list: "Wins and losses"."""
    outcomes = [word for word in said if is_outcome(word.token)]
    is_a_compound = all(word.is_noun or among(word.token, "signposts", "vague", "judging") for word in said)
    is_a_list = any(word.lower in ("and", "&", "vs") for word in said) and all(
        word.is_noun for word in outcomes
    )
    names_a_text = among(said[-1].token, "text", "topics")
    return bool(outcomes) and (said[0].lower == "record" or not (is_a_compound or is_a_list or names_a_text))
