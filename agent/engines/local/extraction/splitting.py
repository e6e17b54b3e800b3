"""Cut a sentence into statements that can each be true or false, and word each so that it stands alone."""

from collections.abc import Iterator, Sequence
from datetime import date

from secondsource.agent.engines.local.extraction.aside_clause import concrete
from secondsource.agent.engines.local.extraction.asides import aside_reason
from secondsource.agent.engines.local.extraction.pieces import (
    Piece,
    listed,
    own_words,
    shared_words,
    trimmed,
    wording_of,
)
from secondsource.agent.engines.local.extraction.presuppositions import (
    comparisons,
    named_premises,
    presupposed,
    takes_for_granted,
)
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.schemas.claim import AsideReason
from secondsource.tools.english.clauses import SUBJECTS, auxiliaries, conjuncts, is_finite, is_quoted
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Sentence, Word
from secondsource.tools.text.words import stem


def split(sentence: Sentence, in_list: bool, today: date) -> list[Piece]:
    """The statements of a sentence.

    In order of their heads. Every word but punctuation and connectives is in one piece.
    """
    _describe_nearest_names(sentence)
    cuts, pieces = _cuts(sentence), []
    whole_reason = _reason(sentence.root, sentence.words, in_list)
    for head in sorted(cuts, key=lambda word: word.start):
        words = trimmed(own_words(head, cuts))
        if not words:
            continue
        aside = _reason_for_piece(head, cuts, in_list, whole_reason)
        if aside and takes_for_granted(words, today):
            aside = None
        premises = list(named_premises(words, in_aside=aside is not None))
        # A title that is a claim of its own is left out of this one.
        titles = {word for each in premises for word in each.words if word is not each.head and not aside}
        if aside:
            premises += presupposed(words)
        elif compared := comparisons(words, head):
            titles.update(compared[0])
            premises.append(compared[1])
        wording = [
            part for part in wording_of(head, words, cuts) if part not in titles and not _repeats(part)
        ]
        pieces += [Piece(head, tuple(words), wording, aside), *premises]
    return pieces


def _cuts(sentence: Sentence) -> set[Word]:
    """The heads of the pieces."""
    cuts = {word for word in sentence.words if word.head is None or _stands_alone(word, word.head, sentence)}
    cuts |= {word for cut in cuts if cut.is_verb for word in _afterthoughts(cut, sentence)}
    for word in sentence.words:
        if _may_be_premise(word, sentence):
            holder = next(up for up in word.ancestors() if up in cuts)
            is_in_an_aside = _reason(holder, own_words(holder, cuts | {word}), in_list=False)
            if is_in_an_aside and not _reason(word, own_words(word, cuts), in_list=False):
                cuts.add(word)
    return cuts


def _reason_for_piece(
    head: Word, cuts: set[Word], in_list: bool, whole_reason: AsideReason | None
) -> AsideReason | None:
    """Why it is set aside, given why its whole sentence would be."""
    own = own_words(head, cuts)
    words = trimmed(own)
    is_description = head.head is not None and not head.is_verb
    # What is added to a statement is part of it, unless it only passes judgement.
    adds = is_description and not whole_reason and says_something(words)
    aside = None if adds or (is_description and _is_concrete(words)) else _reason(head, own, in_list)
    if head.dep == "conj" and not head.kids(*SUBJECTS):
        if _asserts(head):
            aside = _reason(head, [*shared_words(head, cuts), *own], in_list)
        else:
            aside = whole_reason or aside
    # A figure that describes the subject is known already: "Acme, with 40 staff, will struggle".
    is_given = is_description and any(up.is_verb and head.start < up.start for up in head.ancestors())
    stands_out = any(
        word.period or (word.name and word.name.slugs) or (word.quantity and is_given) for word in words
    )
    return aside if stands_out else aside or whole_reason


def _reason(head: Word, words: Sequence[Word], in_list: bool) -> AsideReason | None:
    # "Is the one to ask" is advice, whoever it names.
    advice = any(
        clause.kids("aux")[:1] and clause.kids("aux")[0].tag == "TO"
        for noun in head.kids("attr")
        for clause in noun.kids("relcl", "acl")
        if not noun.kids("amod") and not clause.kids("dobj", "prep")
        # "Was the first to join" is a fact.
        if not any(word.quantity or word.lower in ("first", "last") for word in (noun, *noun.children))
    )
    if advice or head.lower in listed("praising"):
        return AsideReason.OPINION
    return aside_reason(
        [word.token for word in words], listed=in_list or not (head.head is None or head.is_verb)
    )


def _describe_nearest_names(sentence: Sentence) -> None:
    """In "the founder of Acme, a bank", the bank is Acme, wherever the parser hung it."""
    for at, (name, comma) in enumerate(zip(sentence.words, sentence.words[1:-1], strict=False)):
        first = sentence.words[at + 2]
        if not name.name or comma.text != ",":
            continue
        phrase = [
            w
            for w in [first, *first.ancestors()]
            if w.subtree()[0].start >= comma.start and w.start > comma.start
        ]
        top = phrase[-1] if phrase else first
        is_noun = (
            first.pos in ("DET", "PRON")
            and (top.is_noun or top.tag == "JJS")
            and not top.kids("conj")
            and top.dep not in SUBJECTS
        )
        is_noun = is_noun and (name.name.person or top.lower not in nouns("people"))
        if (
            top.head is not None
            and name not in top.subtree()
            and (is_noun or (top.dep == "relcl" and first.lower != "who"))
        ):
            top.attach(name, "appos" if is_noun else "relcl")


def _afterthoughts(verb: Word, sentence: Sentence) -> Iterator[Word]:
    """Phrases added after a comma, once the statement is complete: "…, mostly by train"."""
    rest = [word for word in verb.subtree() if word.start > verb.start and not word.is_punctuation]
    for word in rest:
        first = next(w for w in word.subtree() if not w.is_punctuation)
        trailing = word.subtree()[-1].start >= rest[-1].start and first is not rest[0]
        free = (
            word.dep in ("prep", "advmod", "npadvmod", "advcl", "amod", "acl", "appos", "dep")
            and not word.name
        )
        compares = word.lower in grammar("comparing")
        limiting = first.lower in listed("limiting") or first.period or len(word.subtree()) < 3 or compares
        if (
            trailing
            and free
            and _set_off(word, sentence)
            and not limiting
            # An address is a citation, whatever the parser makes of it.
            and "://" not in first.text
            and not is_quoted(word, sentence.words)
        ):
            yield word
            return


def _repeats(part: Word | str) -> bool:
    """The "led or" of "led or co-led"."""
    if not isinstance(part, Word):
        return False
    verb = part.head if part.lower == "or" else part
    if verb is None or not verb.is_verb or [kid.lower for kid in verb.kids("cc")[:1]] != ["or"]:
        return False
    return any(other.root == verb.root for other in verb.kids("conj"))


def _asserts(verb: Word) -> bool:
    """Whether a joined verb states a fact, rather than continuing a piece of advice."""
    return is_finite(verb) and not any(helper.tag in ("MD", "TO") for helper in auxiliaries(verb))


def says_something(words: Sequence[Word]) -> bool:
    """Whether a phrase holds more than judgement and vague words."""
    ranks = any(word.mark or word.tag in ("JJS", "RBS") or word.lower in ("first", "only") for word in words)
    return ranks or bool(concrete(word.token for word in words))


def _is_concrete(words: Sequence[Word]) -> bool:
    return any(word.mark or word.tag == "PRP$" for word in words)


def _set_off(word: Word, sentence: Sentence) -> bool:
    first = next((w for w in word.subtree() if not w.is_punctuation), word)
    before = sentence.before(first)
    return before is not None and before.text in (",", "(", "—", "–")


def _stands_alone(word: Word, head: Word, sentence: Sentence) -> bool:
    if is_quoted(word, sentence.words) or any(
        up.dep in ("ccomp", "xcomp", "pcomp") and up.start > head.start for up in word.ancestors()
    ):
        return False
    if word.dep == "appos":
        # An acronym in brackets is another name, not a statement.
        in_list = (
            word in conjuncts(head)
            or head.dep == "conj"
            or (word.text.isupper() and not word.kids("prep", "poss"))
        )
        return (
            bool(head.name or head.dep == "attr")
            and not word.mark
            and _set_off(word, sentence)
            and not in_list
        )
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
        return (has_subject and _set_off(verb, sentence)) or _is_joined_as_an_equal(verb, head, sentence)
    if not (has_subject and is_finite(verb)):
        return False
    reported = head.root in map(stem, listed("reporting")) and not head.kids("dobj")
    run_on = verb.dep in ("ccomp", "parataxis", "dep", "conj") and not reported
    afterthought = bool(marks & {"since", "as"}) and verb.start > head.start and _set_off(verb, sentence)
    return (
        afterthought
        or bool(marks & set(listed("joiners")))
        or (run_on and (verb.start < head.start or _set_off(verb, sentence)))
    )


def _is_joined_as_an_equal(verb: Word, first: Word, sentence: Sentence) -> bool:
    """As in "Acme makes pumps and sells valves", but not "hopes to make pumps and sell valves"."""
    has_subject = bool(verb.kids(*SUBJECTS))
    is_subordinate = (
        first.dep in ("xcomp", "pcomp", "acl")
        or (first.dep == "ccomp" and first.head is not None and first.head.start < first.start)
        or (first.dep == "relcl" and not _set_off(first, sentence))
        or (bool(first.kids("mark")) and not _set_off(verb, sentence))
    )
    if is_subordinate or any(kid.lower in ("or", "nor") for kid in first.kids("cc")):
        return False
    first_is_complete = any(
        kid.start > first.start and kid.dep not in ("cc", "conj", "punct") for kid in first.children
    )
    return has_subject or (first_is_complete and (_asserts(verb) or _asserts(first)))


def _may_be_premise(word: Word, sentence: Sentence) -> bool:
    """A clause that is asserted even if the one that holds it is an opinion: "Go, because it is free"."""
    marks = {kid.lower for kid in word.kids("mark")}
    asks = any(w.tag in ("WRB", "WP") and w.lower != "who" for w in word.subtree())
    stated = word.dep in ("ccomp", "relcl") or bool(marks & set(listed("reasons")))
    unconditional = not marks & grammar("conditions") and not asks and not is_quoted(word, sentence.words)
    return (
        word.head is not None
        and is_finite(word)
        and stated
        and unconditional
        and _is_concrete(word.subtree())
    )
