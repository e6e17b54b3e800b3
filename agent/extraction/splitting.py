"""Cut a sentence into statements that can each be true or false, and word each so that it stands alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from secondsource.agent.extraction.asides import aside_reason
from secondsource.graphstore.language.lexicon import nouns
from secondsource.schemas.claim import AsideReason
from secondsource.tools.clauses import SUBJECTS, auxiliaries, conjuncts, is_finite, is_quoted, subject_of
from secondsource.tools.english import grammar
from secondsource.tools.syntax import Sentence, Word
from secondsource.tools.words import stem, word_lists

Wording = Sequence[Word | str]


@dataclass(frozen=True)
class Piece:
    head: Word
    words: tuple[Word, ...]
    """Its own words, which give its span."""
    wording: Wording
    """With the words that it borrows from the rest of the sentence."""
    aside: AsideReason | None = None


def listed(name: str) -> Any:
    return word_lists("secondsource.agent.extraction", "splitting")[name]


def split(sentence: Sentence, in_list: bool) -> list[Piece]:
    """In order of their heads. Every word but punctuation and connectives is in one piece."""
    _describe_nearest_names(sentence)
    cuts = {word for word in sentence.words if word.head is None or _stands_alone(word, sentence)}
    cuts |= {word for cut in cuts if cut.is_verb for word in _afterthoughts(cut, sentence)}
    for word in sentence.words:
        if _may_be_premise(word, sentence):
            holder = next(up for up in word.ancestors() if up in cuts)
            if _reason(holder, _own(holder, cuts | {word}), False) and not _reason(word, _own(word, cuts), False):
                cuts.add(word)
    pieces = []
    is_talk = _reason(sentence.root, sentence.words, in_list)
    for head in sorted(cuts, key=lambda word: word.start):
        own = _own(head, cuts)
        words = _trimmed(own)
        if not words:
            continue
        described = head.head is not None and not head.is_verb
        aside = None if described and _is_concrete(words) else _reason(head, own, in_list)
        if head.dep == "conj" and not head.kids(*SUBJECTS):
            aside = _reason(head, [*_shared(head, cuts), *own], in_list) if _asserts(head) else is_talk or aside
        if is_talk and not any(word.period or (word.name and word.name.slugs) for word in words):
            aside = aside or is_talk
        premises = list(_premises(words, aside is not None))
        titles = {word for premise in premises for word in premise.words if not aside} - {p.head for p in premises}
        wording = [part for part in _wording(head, words, cuts) if part not in titles and not _repeats(part)]
        pieces += [Piece(head, tuple(words), wording, aside), *premises]
    return pieces


def _reason(head: Word, words: Sequence[Word], in_list: bool) -> AsideReason | None:
    return aside_reason([word.token for word in words], listed=in_list or not (head.head is None or head.is_verb))


def _describe_nearest_names(sentence: Sentence) -> None:
    """In "the founder of Acme, a bank", the bank is Acme, wherever the parser hung it."""
    for at, (name, comma) in enumerate(zip(sentence.words, sentence.words[1:-1], strict=False)):
        first = sentence.words[at + 2]
        if not name.name or comma.text != ",":
            continue
        phrase = [w for w in [first, *first.ancestors()] if w.subtree()[0].start >= comma.start and w.start > comma.start]
        top = phrase[-1] if phrase else first
        is_noun = first.pos in ("DET", "PRON") and (top.is_noun or top.tag == "JJS") and not top.kids("conj") and top.dep not in SUBJECTS
        is_noun = is_noun and (name.name.person or top.lower not in nouns("people"))
        if top.head is not None and name not in top.subtree() and (is_noun or (top.dep == "relcl" and first.lower != "who")):
            top.attach(name, "appos" if is_noun else "relcl")


def _afterthoughts(verb: Word, sentence: Sentence) -> Iterator[Word]:
    """Phrases added after a comma, once the statement is complete: "…, mostly by train"."""
    rest = [word for word in verb.subtree() if word.start > verb.start and not word.is_punctuation]
    for word in rest:
        first = next(w for w in word.subtree() if not w.is_punctuation)
        trailing = word.subtree()[-1].start >= rest[-1].start and first is not rest[0]
        free = word.dep in ("prep", "advmod", "npadvmod", "advcl", "amod", "acl", "appos", "dep") and not word.name
        limiting = first.lower in listed("limiting") or first.period or len(word.subtree()) < 3
        if trailing and free and _set_off(word, sentence) and not limiting and not is_quoted(word, sentence.words):
            yield word
            return


def _repeats(part: Word | str) -> bool:
    """The "written or" of "written or co-written"."""
    if not isinstance(part, Word):
        return False
    verb = part.head if part.lower == "or" else part
    return verb is not None and verb.is_verb and any(other.root == verb.root for other in verb.kids("conj") if verb.kids("cc") and verb.kids("cc")[0].lower == "or")


def _asserts(verb: Word) -> bool:
    """Whether a joined verb states a fact, rather than continuing a piece of advice."""
    return is_finite(verb) and not any(helper.tag in ("MD", "TO") for helper in auxiliaries(verb))


def _is_concrete(words: Sequence[Word]) -> bool:
    return any(word.mark or word.tag == "PRP$" for word in words)


def _own(head: Word, cuts: set[Word]) -> list[Word]:
    found = [head]
    for word in found:
        found += [child for child in word.children if child not in cuts]
    return sorted(found, key=lambda word: word.start)


def _set_off(word: Word, sentence: Sentence) -> bool:
    first = next((w for w in word.subtree() if not w.is_punctuation), word)
    before = sentence.before(first)
    return before is not None and before.text in (",", "(", "—", "–")


def _stands_alone(word: Word, sentence: Sentence) -> bool:
    head = word.head
    assert head is not None
    if is_quoted(word, sentence.words) or any(up.dep in ("ccomp", "xcomp", "pcomp") and up.start > head.start for up in word.ancestors()):
        return False
    if word.dep == "appos":
        in_list = word in conjuncts(head) or head.dep == "conj"
        return bool(head.name or head.dep == "attr") and not word.mark and _set_off(word, sentence) and not in_list
    if word.lower == "with" and word.dep == "prep":
        owned = [noun for noun in word.kids("pobj") if noun.is_noun]
        return any(kid.quantity or kid.lower == "its" for noun in owned for kid in noun.subtree()) and (
            _set_off(word, sentence) or head.dep == "appos" or word is sentence.words[0]
        )
    return word.is_verb and _is_own_clause(word, head, sentence)


def _is_own_clause(verb: Word, head: Word, sentence: Sentence) -> bool:
    marks = {kid.lower for kid in verb.kids("mark", "advmod") if kid.start < verb.start}
    has_subject = bool(verb.kids(*SUBJECTS))
    if verb.dep == "relcl":
        return _set_off(verb, sentence)
    if verb.start > head.start and verb.subtree()[0].lower in ("which", "whatever"):
        return _set_off(verb, sentence)
    if verb.dep in ("acl", "advcl") and verb.tag == "VBN" and not has_subject and not marks:
        return _set_off(verb, sentence) and verb.start > head.start
    if verb.dep == "conj" and head.is_verb:
        subordinate = head.dep in ("xcomp", "pcomp", "acl") or (head.dep == "ccomp" and head.head and head.head.start < head.start)
        subordinate = subordinate or not (has_subject or _asserts(verb) or _asserts(head))
        subordinate = subordinate or bool(head.kids("mark") and not _set_off(verb, sentence))
        subordinate = subordinate or (head.dep == "relcl" and not _set_off(head, sentence))
        if has_subject and _set_off(verb, sentence):
            return True
        complete = any(kid.start > head.start and kid.dep not in ("cc", "conj", "punct") for kid in head.children)
        either = any(kid.lower in ("or", "nor") for kid in head.kids("cc"))
        return not (subordinate or either) and (has_subject or complete)
    if not (has_subject and is_finite(verb)):
        return False
    reported = head.root in map(stem, listed("reporting")) and not head.kids("dobj")
    run_on = verb.dep in ("ccomp", "parataxis", "dep", "conj") and not reported
    afterthought = bool(marks & {"since", "as"}) and verb.start > head.start and _set_off(verb, sentence)
    return afterthought or bool(marks & set(listed("joiners"))) or (run_on and (verb.start < head.start or _set_off(verb, sentence)))


def _may_be_premise(word: Word, sentence: Sentence) -> bool:
    """A clause that is asserted even if the one that holds it is an opinion: "Go, because it is free"."""
    marks = {kid.lower for kid in word.kids("mark")}
    asks = any(w.tag in ("WRB", "WP") and w.lower != "who" for w in word.subtree())
    stated = word.dep in ("ccomp", "relcl") or bool(marks & set(listed("reasons")))
    unconditional = not marks & grammar("conditions") and not asks and not is_quoted(word, sentence.words)
    return word.head is not None and is_finite(word) and stated and unconditional and _is_concrete(word.subtree())


def _trimmed(words: Sequence[Word]) -> list[Word]:
    kept = list(words)
    loose = {*listed("joiners"), *listed("reasons")}
    while kept:
        first = kept[0]
        comma = next((at for at, word in enumerate(kept) if word.text == ","), 0)
        if first.text in ",;:.—–)" or (first.lower in loose and first.dep in ("cc", "mark", "advmod")) or (first.lower, first.dep) == ("that", "mark") and first.head is not None and first.head.head is not None:
            kept = kept[1:]
        elif comma and _only_steers(kept[:comma]):
            kept = kept[comma + 1 :]
        else:
            break
    while kept and (kept[-1].text in ",;:.—–(!" or kept[-1].dep == "cc"):
        kept.pop()
    if kept and kept[-1].text == ")" and not any(word.text == "(" for word in kept):
        kept.pop()
    return kept


def _only_steers(words: Sequence[Word]) -> bool:
    phrase = " ".join(word.text.lower() for word in words)
    topical = phrase.startswith(tuple(f"{opener} " for opener in listed("topic_openers")))
    topical |= len(words) == 2 and words[0].lower == "for"
    return phrase in listed("openers") or (topical and not any(word.mark or word.is_verb for word in words[1:]))


def _phrase(noun: Word, cuts: set[Word]) -> list[Word]:
    """A noun phrase, short enough to repeat."""
    if noun.name and noun.dep != "conj" and not noun.kids("conj"):
        return [*noun.kids("det"), noun]
    return _trimmed(_own(noun, cuts | set(noun.kids("conj") if noun.dep == "conj" else ())))


def _shared(verb: Word, cuts: set[Word]) -> list[Word]:
    subject = None if verb.kids(*SUBJECTS) else subject_of(verb)
    helpers = [] if verb.kids("aux", "auxpass") else auxiliaries(verb)
    negation = verb.head.kids("neg") if helpers and verb.head and not verb.head.kids("cc")[:1] else []
    return [*(_phrase(subject, cuts) if subject else ()), *helpers, *negation]


def _wording(head: Word, words: list[Word], cuts: set[Word]) -> Wording:
    above = head.head
    if above is None:
        return _with_comma(head, _without_gaps(words))
    if head.dep == "relcl":
        return _relative(head, words, _phrase(_referent(above), cuts))
    if head.dep == "conj" or (head.kids(*SUBJECTS) and is_finite(head)):
        return [*_shared(head, cuts), *_with_comma(head, _without_gaps(words))]
    counted = any(word.is_plural and word.kids("nummod") for word in _own(above, cuts))
    described = (head.dep == "appos" and (above.name or above.dep == "attr")) or (head.tag == "VBN" and not counted)
    if not described and not (head.lower == "with" and any(w.quantity or w.lower == "its" for w in words)):
        main = next(up for up in head.ancestors() if up in cuts)
        return [*_wording(main, _trimmed(_own(main, cuts)), cuts), ",", *words]
    owner = _phrase(_referent(above), cuts)
    if head.lower == "with":
        return [*owner, "has", *words[1:]]
    return [*owner, "was" if head.is_verb else "are" if head.is_plural else "is", *_without_gaps(words)]


def _with_comma(verb: Word, words: list[Word]) -> Wording:
    """ "In Leeds she works" needs one, or two names will touch once "she" is spelled out."""
    subject = next(iter(verb.kids(*SUBJECTS)), None)
    first = subject.subtree()[0] if subject else None
    at = words.index(first) if first in words and first else 0
    return [*words[:at], ",", *words[at:]] if at and words[0].pos == "ADP" and words[at - 1].text != "," else words


def _referent(word: Word) -> Word:
    """Whom a description is about: in "Acme is a bank, founded in May", Acme."""
    if word.dep == "appos" and word.head is not None:
        return _referent(word.head)
    verb = word if word.is_verb else word.head if word.dep == "attr" and not word.name else None
    return (subject_of(verb) if verb else None) or word


def _relative(verb: Word, words: list[Word], antecedent: Wording) -> Wording:
    pronoun, rest = words[0], _without_gaps(words[1:])
    if pronoun.lower == "where":
        return [*rest, "at", *antecedent] if any(isinstance(w, Word) and w.name for w in antecedent) else rest
    if pronoun.lower == "whose":
        return [*antecedent, "'s", *rest]
    if pronoun.lower not in grammar("relative_pronouns"):
        return [*antecedent, ",", *words]
    if pronoun.dep in SUBJECTS:
        return [*antecedent, *rest]
    after = pronoun.head if pronoun.head in rest else verb
    at = rest.index(after) + 1 if after in rest else len(rest)
    return [*rest[:at], *antecedent, *rest[at:]]


def _without_gaps(words: Sequence[Word]) -> list[Word]:
    """Drop the commas and brackets that stood round a part which has been cut out."""
    kept: list[Word] = []
    for word in words:
        if kept and (kept[-1].text, word.text) in ((",", ","), ("(", ")"), ("—", "—"), ("–", "–")):
            kept.pop()
        else:
            kept.append(word)
    return kept


def _premises(words: Sequence[Word], in_opinion: bool) -> Iterator[Piece]:
    """The facts that a clause takes for granted: "Ask Acme founder Ann", "read the memo by Bo"."""
    for name in (word for word in words if word.name and word.name.slugs):
        if name.dep == "appos" and name.head and name.head.is_noun and in_opinion:
            described = [word for word in name.head.subtree() if word.start <= name.head.start]
            yield Piece(name, (*described, name), [name, "is", *described])
        for title in name.kids("title"):
            described = title.subtree()
            if any(word.name or word.dep == "poss" for word in described):
                yield Piece(name, (*described, name), [name, "is", *described])
        following = words[words.index(name) + 1 :][:2]
        if in_opinion and len(following) == 2 and following[0].lower == "by" and following[1].name:
            authors = [word for member in conjuncts(following[1]) for word in (*member.kids("cc"), member)]
            authors.sort(key=lambda word: word.start)
            yield Piece(name, (name, following[0], *authors), [name, "is", following[0], *authors])
