"""Notes leave out their subject. "Chaired the jury" is about the page that it stands on."""

from dataclasses import replace

from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.clauses import SUBJECTS, is_finite
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Name, Sentence, Word


def with_subject(sentence: Sentence, page: str, reader: Reader) -> Sentence:
    """The sentence parsed again with the page as its subject, if it has none."""
    helper = _helper(sentence, page, reader)
    if helper is None:
        return sentence
    title, first = reader.names.title(page), sentence.words[0]
    opening = f"{title} {helper}"
    text = (
        sentence.text if first.mark or first.text.isupper() else sentence.text[0].lower() + sentence.text[1:]
    )
    shift = len(opening) - first.start
    names = [word.name for word in sentence.words if word.name and word.name.slug]
    links = [
        Name(0, len(title), (page,)),
        *(replace(n, start=n.start + shift, end=n.end + shift) for n in names),
    ]
    return reader.sentences(opening + text, [page], links)[0]


def _helper(sentence: Sentence, page: str, reader: Reader) -> str | None:
    """What must come between the subject and the fragment; None if it is no fragment."""
    catalogue, page_type = reader.catalogue, reader.names.type_of(page)
    words = [word for word in sentence.words if not word.is_punctuation]
    if not words or catalogue.class_of(page_type) == "event":
        return None
    adverbs = next((at for at, word in enumerate(words) if word.pos != "ADV" and word.lower != "never"), 0)
    first, second = words[adverbs], next(iter(words[adverbs + 1 :]), None)
    own_verb = any(
        word is not first and is_finite(word) and word.kids(*SUBJECTS) and word.head is None for word in words
    )
    if _is_inflected_verb(first, reader) and not (own_verb and first.tag not in ("VBD", "VBZ")):
        if first.lower.endswith("ing") or first.lower in grammar("adjectival"):
            return "is "
        if first.lower.endswith("s"):
            return None if second and second.lower in ("of", "for") and first.is_noun else ""
        by_agent = any(word.lower == "by" for word in words)
        intransitive = second is not None and second.pos == "ADP" and not catalogue.is_person(page_type)
        return "was " if by_agent or (intransitive and second and second.lower in ("in", "at", "to")) else ""
    if catalogue.is_person(page_type) and sentence.root.is_noun and catalogue.is_job(sentence.root.lower):
        over = any(word.lower in grammar("ended") | {"until"} for word in words)
        return (
            "was "
            if over or any(word.period and word.period.precision == "range" for word in words)
            else "is "
        )
    return None


def _is_inflected_verb(word: Word, reader: Reader) -> bool:
    plain = word.lower.removeprefix("co-")
    lemma = reader.english.lemma(plain, "verb")
    return not word.mark and lemma is not None and (lemma != plain or plain in grammar("same_in_the_past"))
