"""Facts that a sentence takes for granted. They are claims even in an opinion, a forecast or a command."""

from collections.abc import Iterator, Sequence
from datetime import date

from secondsource.agent.engines.local.extraction.aside_clause import among, concrete, is_outcome
from secondsource.agent.engines.local.extraction.pieces import Piece, Wording, listed, trimmed
from secondsource.tools.english.clauses import SUBJECTS, conjuncts, is_finite, subject_of
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word


def takes_for_granted(words: Sequence[Word], today: date) -> bool:
    """Whether an aside rests on a figure, a date or a name, as opposed to predicting or advising it."""
    figures = [word for word in words if _is_amount(word)]
    past = [word for word in words if word.period and _is_past(word, today) and not _is_baseline(word)]
    names = [word for word in words if word.name]
    return (
        bool(figures and past)
        or any(map(_resumes, words))
        or any(map(_is_an_epithet, words))
        or any(_is_of_a_known_thing(figure) or _is_presupposed(figure) for figure in figures)
        or any(_is_background(word, listed("backgrounds")) for word in [*figures, *past])
        or any(_is_background(name, listed("grounds")) for name in names)
    )


def _is_an_epithet(word: Word) -> bool:
    """ "Its prize-winning, leak-free pump", unlike "a leak-free pump"."""
    describes = "-" in word.text and (is_outcome(word.token) or word.lower.endswith("-free"))
    phrase = [up for up in word.ancestors() if up.is_noun or up.name][:2]
    return describes and word.dep not in ("acomp", "attr", "oprd") and any(map(_is_definite, [word, *phrase]))


def _is_definite(noun: Word) -> bool:
    owned = any(kid.lower not in ("your", "my") for kid in noun.kids("poss"))
    return owned or any(kid.lower in ("the", "this", "these") for kid in noun.kids("det"))


def _resumes(word: Word) -> bool:
    """ "Acme will make a profit again" says that it has made one."""
    verb = word if word.is_verb else word.head
    subject = subject_of(verb) if verb and verb.is_verb else None
    is_of_a_thing = subject is not None and subject.lower not in ("you", "i", "it", "this", "that")
    is_cue = word.token.lemma_.lower() in listed("resuming") and (
        word.is_verb or word.dep in ("advmod", "acomp")
    )
    return is_cue and is_of_a_thing and (word.lower != "longer" or bool(word.kids("neg")))


def presupposed(words: Sequence[Word]) -> Iterator[Piece]:
    """What an aside treats as already so, each worded to stand alone."""
    is_supposed = any(word.lower in grammar("conditions") for word in words)
    for word in words:
        wording = _placed(word, words) if word.name else None
        if word.is_noun or word.name:
            wording = wording or _described(word)
        elif word.is_verb and not is_supposed:
            wording = _continued(word) or _done(word, words) or _reacted_to(word)
        elif word is words[0]:
            wording = _scene(words)
        own = tuple(part for part in wording or () if isinstance(part, Word) and part in words)
        if wording and own and concrete(part.token for part in own):
            inside = [part for part in own if part in word.subtree()]
            yield Piece(word, tuple(sorted(inside or own, key=lambda part: part.start)), wording)


def _scene(words: Sequence[Word]) -> Wording | None:
    """The phrase that opens an aside with its grounds: "With sales rising,", "As a listed firm,"."""
    end = next((at for at, word in enumerate(words) if word.text == ","), len(words))
    first, *rest = words[:end] or words
    if first.lower == "what" and rest and rest[0].lower in ("a", "an"):
        return rest if any(is_outcome(word.token) for word in rest) else None
    if end == len(words) or len(rest) < 2 or any(word.lower in ("you", "your", "mind") for word in rest):
        return None
    if (first.lower, rest[0].lower) == ("now", "that"):
        return rest[1:]
    subject = next((word for word in words[end:] if word.dep in SUBJECTS), None)
    if first.lower == "as" and rest[0].lower in ("a", "an", "the") and subject and subject.name:
        return [subject, "is", *rest]
    is_a_state = any(word.tag in ("VBG", "VBN") or is_outcome(word.token) for word in rest) or rest[
        -1
    ].pos in ("ADJ", "ADV")
    return rest if first.lower in ("with", "given", "despite") and is_a_state else None


def _placed(name: Word, words: Sequence[Word]) -> Wording | None:
    """ "Visit Acme in Leeds" and "ask founder Ann Lee" each say something of a name."""
    after = words[words.index(name) + 1 :][:2]
    if len(after) == 2 and after[0].lower in ("in", "of") and after[1].name:
        return [name, "is", *after]
    if name.text.partition(" ")[0].endswith("-based"):
        return [name]
    titles = [title for title in name.kids("title") if not title.kids("poss", "compound", "nmod")]
    return [name, "is", *titles[0].subtree()] if titles else None


def _after(word: Word) -> list[Word]:
    return trimmed([each for each in word.subtree() if each.start > word.start])


def _continued(verb: Word) -> Wording | None:
    """ "Acme will remain profitable" says that it is."""
    lemma = verb.token.lemma_.lower()
    # The subject of "is likely to stay" stands with "is".
    subject = next(
        filter(None, map(subject_of, [verb, *(verb.ancestors() if verb.dep == "xcomp" else ())])), None
    )
    kept = verb.kids("acomp", "attr", "oprd", "xcomp", "dobj") or verb.kids("prep", "advmod")
    rest = trimmed([word for kid in kept if kid.start > verb.start for word in kid.subtree()])
    if lemma not in listed("continuing") or subject is None or subject.lower in ("you", "i"):
        return None
    if any(helper.lower in ("would", "'d") for helper in verb.kids("aux")):
        return None
    if not concrete(word.token for word in rest) and not any(word.tag == "JJS" for word in rest):
        return None
    is_plural = subject.is_plural or subject.lower in ("we", "they")
    if lemma in ("remain", "stay"):
        return [*trimmed(subject.subtree()), "are" if is_plural else "is", *rest]
    return [*trimmed(subject.subtree()), lemma if is_plural else f"{lemma}s", *rest]


def _is_a_reaction(word: Word) -> bool:
    lemma = word.token.lemma_.lower()
    return among(word.token, "judging") or lemma in listed("reacting") or lemma in listed("factive")


def _done(verb: Word, words: Sequence[Word]) -> Wording | None:
    """ "Congratulate Ann on founding Acme" says that she did."""
    link = verb.head
    if (
        link
        and any(helper.lower == "having" for helper in verb.kids("aux"))
        and (subject := subject_of(link))
    ):
        return [*trimmed(subject.subtree()), "has", *trimmed(verb.subtree())[1:]]
    if verb.tag != "VBG" or link is None or link.lower not in ("on", "for", "about", "over", "at", "despite"):
        return None
    before = [word for word in words if word.start < link.start]
    names = [word for word in before if word.name]
    is_ahead = any(word.token.lemma_.lower() in listed("intending") for word in before)
    is_praised = any(word.token.lemma_.lower() in listed("reacting") for word in before)
    is_definite = any(word.mark or word.lower == "the" or is_outcome(word.token) for word in verb.subtree())
    if is_ahead or not is_definite or not (is_praised or any(word.name for word in words)):
        return None
    return [*names[-1:], *trimmed(verb.subtree())]


def _reacted_to(verb: Word) -> Wording | None:
    """ "Great to see Acme hiring" and "It is a shame that it closed" say that it happened."""
    above = verb.head
    around = [] if above is None else [above, *above.kids("acomp", "attr")]
    if not any(map(_is_a_reaction, around)) or any(
        kid.tag == "MD" for each in around for kid in each.children
    ):
        return None
    if verb.token.lemma_.lower() in listed("perceiving") and not verb.kids(*SUBJECTS):
        rest = _after(verb)
        is_an_event = any(word.is_verb or is_outcome(word.token) for word in rest)
        is_a_reaction = not any(word.lower in ("is", "'s") for word in around) or (rest[:1] and rest[0].name)
        return rest if is_an_event and is_a_reaction and rest[0].tag not in ("WRB", "WP", "IN") else None
    is_stated = (
        verb.dep in ("ccomp", "csubj") and is_finite(verb) and not any(k.tag == "MD" for k in verb.children)
    )
    is_urged = any(among(word.token, "insisting") for word in around)
    said = [word for word in verb.subtree() if word.lower not in ("that", "how") or word.head is not verb]
    return trimmed(said) if is_stated and not is_urged else None


def _described(noun: Word) -> Wording | None:
    """ "Acme's reliable pump" says what the pump is like, and "the rise in sales" that there was one."""
    owner = next((kid for kid in noun.kids("poss") if kid.lower not in ("your", "my")), None)
    before = [word for word in noun.subtree() if word.start <= noun.start]
    if (
        not _is_definite(noun)
        or noun.dep in ("compound", "poss")
        or any(w.lower in listed("yet_to_come") for w in before)
    ):
        return None
    qualities = [
        kid
        for kid in noun.kids("amod", "compound", "nmod")
        if not (kid.mark or among(kid.token, "signposts", "judging", "colour", "vague", "prospective"))
        and (kid.dep == "amod" or kid.lower == "record")
        and (is_outcome(kid.token) or kid.tag == "JJR" or (owner and kid.tag != "JJS"))
    ]
    if qualities:
        told = [word for word in before if any(word in kid.subtree() for kid in qualities)]
        named = [word for word in before if word not in told and word.text != ","]
        joined: list[Word | str] = []
        for word in told:
            joined += ["and", word] if word in qualities[1:] else [word]
        return [*named, "are" if noun.is_plural else "is", *joined]
    if noun.name or not is_outcome(noun.token) or any(among(word.token, "prospective") for word in before):
        return None
    after = [word for kid in noun.kids("prep") if kid.lower in ("of", "in") for word in kid.subtree()]
    named = [word for word in before if word.head is noun and word.dep in ("compound", "amod")]
    holder: Wording = (
        [owner, "has"] if owner and owner.name else ["there were" if noun.is_plural else "there was"]
    )
    return [*holder, *([] if noun.is_plural else ["a"]), *named, noun, *after]


def comparisons(words: Sequence[Word], head: Word) -> tuple[list[Word], Piece] | None:
    """ "Like Zeta, Acme is in Leeds" says as much of Zeta. Returns the phrase, and that statement."""
    link = next(
        (word for word in words[:-1] if word.lower in grammar("comparing") and not word.is_verb), None
    )
    if link is None or not head.kids(*SUBJECTS) or not is_finite(head):
        return None
    at = words.index(link)
    start = at - (at > 0 and words[at - 1].lower in ("just", "much"))
    end = next((index for index in range(at, len(words)) if words[index].text == ","), len(words))
    if (
        end == at + 1
        or head in words[at:end]
        or not words[end - 1].name
        or (start and words[start - 1].text != ",")
    ):
        return None
    phrase = list(words[max(start - 1, 0) : end + 1])
    verb = min([head, *head.kids("aux", "auxpass")], key=lambda word: word.start)
    rest = [word for word in words if word.start > verb.start and word not in phrase]
    verbs: Wording = [verb]
    if link.lower == "unlike" and (denial := head.kids("neg")):
        rest = [word for word in rest if word not in denial]
    elif link.lower == "unlike" and (verb is not head or verb.root == "be"):
        verbs = [verb, "not"]
    elif link.lower == "unlike":
        verbs = ["did" if verb.tag == "VBD" else "does", "not", verb.token.lemma_]
    other = words[at + 1 : end]
    return phrase, Piece(link, (link, *other), [*other, *verbs, *rest])


def _is_amount(word: Word) -> bool:
    """Not a place in an order, a time of day, or the wait in "after two weeks"."""
    quantity = word.quantity
    if quantity is None or quantity.ordinal or quantity.unit == "clock":
        return False
    return not (word.dep == "pobj" and quantity.unit in listed("waits")) and word.lower != "one"


def _is_past(word: Word, today: date) -> bool:
    period = word.period
    return period is not None and (period.year_given or period.relative) and period.last < today


def _is_baseline(period: Word) -> bool:
    """In "20% higher than in 2025", the figure is not of 2025."""
    governors = [up.lower for up in period.ancestors() if up.pos in ("ADP", "SCONJ")]
    return "than" in governors or (
        period.head is not None and period.head.lower in listed("baselines") and period.dep != "poss"
    )


def _is_of_a_known_thing(figure: Word) -> bool:
    """As in "the team of 40", "all 40 staff" and "the 300-year-old church", but not "the next two hires"."""
    for word in [figure, *figure.ancestors()]:
        before = {kid.lower for kid in word.children if kid.start < word.start}
        if word.is_verb or before.intersection(listed("yet_to_come")):
            return False
        if before & {"the", "all", "these", "those"} or {kid.lower for kid in word.kids("poss")} - {"your"}:
            return word.root not in listed("aims")
        if word.dep == "prep" and word.lower != "of":
            return False
    return False


def _is_presupposed(figure: Word) -> bool:
    """Nothing can remain at 40, nor 40 be regretted, unless it is so already."""
    verbs = [up for up in figure.ancestors() if up.is_verb]
    is_exact = figure.quantity is not None and not figure.quantity.approximate
    return any(
        verb.token.lemma_.lower() in listed("factive") + (listed("continuing") if is_exact else [])
        for verb in verbs
    )


def _is_background(word: Word, prepositions: Sequence[str]) -> bool:
    """It stands in a phrase that sets the scene: "despite…", "having raised…", "founded in…"."""
    for up in word.ancestors():
        is_a_range = up.head is not None and up.head.root in ("rang", "vari")
        if up.lower in prepositions and not is_a_range:
            return True
        leads = up.head is not None and up.head.is_verb and up.start < up.head.start
        if leads and (up.lower == "with" or (up.tag == "VBN" and up.dep == "advcl" and not up.kids("mark"))):
            return not word.name
    return False


def named_premises(words: Sequence[Word], in_aside: bool) -> Iterator[Piece]:
    """What a clause says of a name in passing: "Ask Acme founder Ann", "read the memo by Bo"."""
    for name in words:
        is_known = bool(name.name and name.name.slugs)
        # In a claim, an unknown name is caught with the rest of it. In an aside, nothing else would.
        for title in name.kids("title") if is_known or in_aside else ():
            described = title.subtree()
            if any(word.name or word.dep == "poss" for word in described):
                yield Piece(name, (*described, name), [name, "is", *described])
        if is_known and in_aside:
            yield from _said_in_an_aside(name, words)


def _said_in_an_aside(name: Word, words: Sequence[Word]) -> Iterator[Piece]:
    if name.dep == "appos" and name.head and name.head.is_noun:
        described = [word for word in name.head.subtree() if word.start <= name.head.start]
        yield Piece(name, (*described, name), [name, "is", *described])
    for owner in name.kids("poss"):
        if owner.name:
            yield Piece(name, (owner, name), [name, "is", owner, "'s"])
    following = [word for word in words[words.index(name) + 1 :][:3] if word.text != ","][:2]
    if len(following) == 2 and following[0].lower == "by" and following[1].name:
        authors = [word for member in conjuncts(following[1]) for word in (*member.kids("cc"), member)]
        authors.sort(key=lambda word: word.start)
        yield Piece(name, (name, following[0], *authors), [name, "is", following[0], *authors])
