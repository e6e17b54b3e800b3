"""Cut a sentence into statements that can each be true or false, and word each so that it stands alone."""

from collections.abc import Iterator, Sequence

from secondsource.agent.extraction.asides import aside_reason
from secondsource.agent.extraction.pieces import Piece, listed, own_words, trimmed
from secondsource.agent.extraction.wording import shared_words, wording_of
from secondsource.graphstore.language.lexicon import nouns
from secondsource.schemas.claim import AsideReason
from secondsource.tools.clauses import SUBJECTS, auxiliaries, conjuncts, is_finite, is_quoted
from secondsource.tools.english import grammar
from secondsource.tools.syntax import Sentence, Word
from secondsource.tools.words import stem


def split(sentence: Sentence, in_list: bool) -> list[Piece]:
    """In order of their heads. Every word but punctuation and connectives is in one piece."""
    _describe_nearest_names(sentence)
    cuts = {word for word in sentence.words if word.head is None or _stands_alone(word, sentence)}
    cuts |= {word for cut in cuts if cut.is_verb for word in _afterthoughts(cut, sentence)}
    for word in sentence.words:
        if _may_be_premise(word, sentence):
            holder = next(up for up in word.ancestors() if up in cuts)
            if _reason(holder, own_words(holder, cuts | {word}), False) and not _reason(
                word, own_words(word, cuts), False
            ):
                cuts.add(word)
    pieces = []
    is_talk = _reason(sentence.root, sentence.words, in_list)
    for head in sorted(cuts, key=lambda word: word.start):
        own = own_words(head, cuts)
        words = trimmed(own)
        if not words:
            continue
        described = head.head is not None and not head.is_verb
        aside = None if described and _is_concrete(words) else _reason(head, own, in_list)
        if head.dep == "conj" and not head.kids(*SUBJECTS):
            aside = (
                _reason(head, [*shared_words(head, cuts), *own], in_list)
                if _asserts(head)
                else is_talk or aside
            )
        if is_talk and not any(word.period or (word.name and word.name.slugs) for word in words):
            aside = aside or is_talk
        premises = list(_premises(words, aside is not None))
        titles = {word for premise in premises for word in premise.words if not aside} - {
            p.head for p in premises
        }
        wording = [
            part for part in wording_of(head, words, cuts) if part not in titles and not _repeats(part)
        ]
        pieces += [Piece(head, tuple(words), wording, aside), *premises]
    return pieces


def _reason(head: Word, words: Sequence[Word], in_list: bool) -> AsideReason | None:
    mine = any(word.lower in ("i", "we") for word in head.kids("nsubj")) and head.lower in listed("thinking")
    # "Is the one to ask" is advice, whoever it names.
    advice = any(
        clause.kids("aux")[:1] and clause.kids("aux")[0].tag == "TO"
        for noun in head.kids("attr")
        for clause in noun.kids("relcl", "acl")
        if not noun.kids("amod") and not clause.kids("dobj", "prep")
    )
    if advice or head.lower in listed("praising") or (mine and not any(word.mark for word in words)):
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
        limiting = first.lower in listed("limiting") or first.period or len(word.subtree()) < 3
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
    return (
        verb is not None
        and verb.is_verb
        and any(
            other.root == verb.root
            for other in verb.kids("conj")
            if verb.kids("cc") and verb.kids("cc")[0].lower == "or"
        )
    )


def _asserts(verb: Word) -> bool:
    """Whether a joined verb states a fact, rather than continuing a piece of advice."""
    return is_finite(verb) and not any(helper.tag in ("MD", "TO") for helper in auxiliaries(verb))


def _is_concrete(words: Sequence[Word]) -> bool:
    return any(word.mark or word.tag == "PRP$" for word in words)


def _set_off(word: Word, sentence: Sentence) -> bool:
    first = next((w for w in word.subtree() if not w.is_punctuation), word)
    before = sentence.before(first)
    return before is not None and before.text in (",", "(", "—", "–")


def _stands_alone(word: Word, sentence: Sentence) -> bool:
    head = word.head
    assert head is not None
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
        subordinate = head.dep in ("xcomp", "pcomp", "acl") or (
            head.dep == "ccomp" and head.head and head.head.start < head.start
        )
        subordinate = subordinate or not (has_subject or _asserts(verb) or _asserts(head))
        subordinate = subordinate or bool(head.kids("mark") and not _set_off(verb, sentence))
        subordinate = subordinate or (head.dep == "relcl" and not _set_off(head, sentence))
        if has_subject and _set_off(verb, sentence):
            return True
        complete = any(
            kid.start > head.start and kid.dep not in ("cc", "conj", "punct") for kid in head.children
        )
        either = any(kid.lower in ("or", "nor") for kid in head.kids("cc"))
        return not (subordinate or either) and (has_subject or complete)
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
        for owner in name.kids("poss") if in_opinion else ():
            if owner.name:
                yield Piece(name, (owner, name), [name, "is", owner, "'s"])
        following = [word for word in words[words.index(name) + 1 :][:3] if word.text != ","][:2]
        if in_opinion and len(following) == 2 and following[0].lower == "by" and following[1].name:
            authors = [word for member in conjuncts(following[1]) for word in (*member.kids("cc"), member)]
            authors.sort(key=lambda word: word.start)
            yield Piece(name, (name, following[0], *authors), [name, "is", following[0], *authors])
