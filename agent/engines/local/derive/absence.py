"""When finding nothing proves something, and what to tell the author instead."""

from collections.abc import Collection, Iterator, Sequence

from secondsource.agent.engines.local.derive.answers import Answer
from secondsource.agent.engines.local.derive.facts import Fact
from secondsource.agent.engines.local.derive.paths import PagesPath, TooManyPages
from secondsource.agent.engines.local.derive.solver import Solver, declared_types
from secondsource.graphstore.graph.brain.records import Problem
from secondsource.graphstore.graph.language.catalogue import Fit
from secondsource.graphstore.graph.language.fields import NUMBER_OF
from secondsource.graphstore.graph.language.lexicon import general_relations, same_job
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import ANY_RELATION, Assertion, Filter, Kind, Link, is_named
from secondsource.tools.text.words import spells, words

_NAMES_SHOWN = 6


def left_out(assertion: Assertion, reader: Reader, partial: Collection[str]) -> str:
    """Which records that bear on this assertion are known to be missing; empty if none are."""
    assert reader.brain is not None
    for problem in reader.brain.problems:
        if problem.loses_data and could_affect(problem, [assertion], (), reader):
            return f"A page that could change the answer was not read. {problem.message}"
    parts = filter(None, (*assertion.filters, assertion.measure, assertion.baseline))
    keys = [part.attribute.removeprefix(NUMBER_OF) for part in parts]
    for relation in (*(link.relation for link in assertion.links), *keys):
        if relation in partial or _stored_as(relation, reader) & set(partial):
            return f"The brain records {relation} only in part, so a count or an absence proves nothing."
    return ""


def why_unrecorded(assertion: Assertion, found: Answer, pages: PagesPath, reader: Reader) -> str:
    """Why the brain may not record this kind of thing at all; empty if it does."""
    if assertion.kind is Kind.COUNT and not (found.agrees or found.origins) and len(assertion.links) > 1:
        return "Nothing at all fits the description, so it may have been misread."
    for item in assertion.filters if assertion.kind is Kind.RELATION and not found.agrees else ():
        if item.op == "has" and is_named(item.of) and (value := _in_the_text(item, pages, reader)):
            return f"{reader.names.title(item.of)} has {found.result}, but its text names {value} too."
    reasons = (_unrecorded(link, assertion, found, pages, reader) for link in assertion.links)
    return next(filter(None, reasons), "")


def _in_the_text(item: Filter, pages: PagesPath, reader: Reader) -> str:
    """A value that a page does not list under the key, but that its text holds."""
    assert reader.brain is not None
    text = " ".join(passage.text for passage in pages.page(item.of).passages)
    named = (value for value in item.values if item.of in reader.brain.mentions(value) or spells(text, value))
    return reader.names.title(next(named, ""))


def could_affect(
    problem: Problem, assertions: Sequence[Assertion], names: Collection[str], reader: Reader
) -> bool:
    """Whether a file that was not read in whole may bear on these assertions, or on these other names."""
    assert reader.brain is not None
    named, types = set(names), set[str]()
    for assertion in assertions:
        terms = {end for link in assertion.links for end in (link.source, link.target)}
        terms |= {part.of for part in (*assertion.filters, assertion.measure, assertion.baseline) if part}
        named.update(filter(is_named, terms))
        types.update(*(declared_types(assertion, term) for term in terms))
    # Any page at all may join two things that the claim does not name.
    links = [link for assertion in assertions for link in assertion.links]
    is_open = any(not (is_named(link.source) or is_named(link.target)) for link in links)
    if is_open or not problem.text or problem.slug in named or problem.type in types:
        return True
    text = f" {' '.join(words(problem.text))} "
    for term in named:
        entity = reader.brain.entity(term)
        called = [term.rpartition("/")[2], *([entity.title, *entity.aliases] if entity else ())]
        if any(f" {' '.join(words(name))} " in text for name in called):
            return True
    return False


def what_is_there(assertion: Assertion, pages: PagesPath, reader: Reader) -> Iterator[tuple[str, list[Fact]]]:
    """Notes such as "works_at, not founded", each with the facts behind it."""
    title, solver = reader.names.title, Solver(pages, reader, inferring=False)
    missing = [
        link
        for link in assertion.links
        if is_named(link.source) and is_named(link.target) and not link.negated
        if not solver.matching(link, link.source, link.target, frozenset())
    ]
    for link in missing:
        wanted = f"{link.role or link.relation}{' today' * (link.tense == 'now')}"
        between = [fact for fact in _between(link, pages) if not fact.denied and not fact.doubt]
        with_roles = {fact.relation for fact in between if fact.role}
        held = dict.fromkeys(
            _describe(fact, link) for fact in between if fact.role or fact.relation not in with_roles
        )
        pair = f"{title(link.source)} and {title(link.target)}"
        if held:
            yield f"Between {pair} the brain has {', '.join(held)}, not {wanted}.", between
        else:
            yield f"The brain has no {wanted} between {pair}.", []
        if reader.names.type_of(link.target):
            try:
                facts = solver.matching(link, None, link.target, frozenset())
            except TooManyPages:
                continue
            others = sorted({title(fact.source) for fact in facts})
            if others and (link.role or link.relation != ANY_RELATION):
                more = " and others" * (len(others) > _NAMES_SHOWN)
                yield (
                    f"{_who(link, reader)} {title(link.target)}: {', '.join(others[:_NAMES_SHOWN])}{more}.",
                    facts,
                )
    if not missing:
        yield "The brain holds nothing that fits the whole description.", []


def _who(link: Link, reader: Reader) -> str:
    relation = reader.catalogue.relations.get(link.relation)
    return f"Who is {link.role} at" if link.role or relation is None else f"Who {relation.says}"


def _describe(fact: Fact, link: Link) -> str:
    role = f" as {fact.role}" if fact.role else ""
    ended = f" until {fact.until}" if fact.until and fact.ended else " in the past" if fact.ended else ""
    backwards = fact.source == link.target and fact.relation == link.relation
    return f"{fact.relation}{role}{ended}{' the other way round' * backwards}"


def _between(link: Link, pages: PagesPath) -> list[Fact]:
    ends = {link.source, link.target}
    return [fact for fact in pages.facts(link.source, link.target) if {fact.source, fact.target} == ends]


def _stored_as(relation: str, reader: Reader) -> set[str]:
    catalogue = reader.catalogue
    return {
        name
        for signature in catalogue.vocabulary.relations
        if catalogue.sense(signature.type, signature.source_type, signature.target_type).relation == relation
        for name in (signature.type, signature.key)
    }


def _unrecorded(link: Link, assertion: Assertion, found: Answer, pages: PagesPath, reader: Reader) -> str:
    catalogue, named = reader.catalogue, [end for end in (link.source, link.target) if is_named(end)]
    unknown = [end for end in named if not reader.names.type_of(end)]
    if unknown and (assertion.negated or link.negated or unknown == named):
        return f'The brain does not know "{unknown[0]}".'
    if unknown and (why := _only_mentioned(unknown[0], reader)):
        return why
    between = _between(link, pages) if len(named) == 2 else []
    if found.absent and len(named) == 2 and (part := _part_joined(link, pages, reader)):
        member, whole = map(reader.names.title, (link.source, link.target))
        return f"{member} is recorded with {part}, which may be part of {whole}."
    if found.absent and (unclear := _perhaps_the_same(link, between, reader)):
        return f"The brain has {unclear} between the two, which may come to the same thing."
    if link.role:
        roles = [fact.role for fact in between if fact.role]
        vague = [f for f in between if f.relation in ("works_at", "member_of") or f.relation.endswith("_of")]
        if not roles and (vague or reader.names.is_person(link.target)):
            return "The brain gives no role between the two."
        is_job = any(catalogue.is_job(word) for word in words(link.role))
        known = (
            (roles and is_job)
            or not found.absent
            or any(same_job(link.role, role, reader.english) for role in catalogue.roles)
        )
        return "" if known else f'The brain records nobody as "{link.role}".'
    if link.relation == ANY_RELATION:
        return "" if not found.absent else "The brain does not link the two."
    verb = link.relation.partition("_")[0]
    is_present = verb.endswith("s") and reader.english.is_inflected_verb(verb)
    is_own = link.relation not in general_relations(reader.english) and not link.relation.endswith("_of")
    if found.absent and link.tense != "now" and is_present and is_own:
        return f"The pages give {link.relation} as it is now, and not as it was."
    source, target = (
        declared_types(assertion, end) or {reader.names.type_of(end)} - {""}
        for end in (link.source, link.target)
    )
    if catalogue.fit(catalogue.relations[link.relation], source, target) > Fit.PLAUSIBLE:
        return ""
    # Prose alone is too thin a record to prove a count wrong.
    stated = any(fact.relation == link.relation and not fact.doubt for fact in between)
    if stated or (len(named) < 2 and found.agrees and found.origins):
        return ""
    return f"The brain does not record {link.relation} for such pages."


def _perhaps_the_same(link: Link, between: Sequence[Fact], reader: Reader) -> str:
    """A recorded relation that may be another word for the claimed one; empty if there is none."""
    catalogue = reader.catalogue
    general = general_relations(reader.english)
    job = catalogue.job_in(link.relation, "").split()[-1:]
    akin = catalogue.entailed("works_at", job[0]) - {"works_at"} if job else set()
    for fact in between:
        unknown = fact.relation not in general and not catalogue.job_in(fact.relation, fact.role)
        vague = unknown and fact.source == link.target and link.relation in ("works_at", "member_of")
        # Whoever a page lists by a job may well work there.
        is_a_job = fact.relation not in general or fact.relation in ("led", "directed", "managed")
        vague |= link.relation == "works_at" and is_a_job and fact.source == link.source and not fact.ended
        # `former_owner` is a relation of its own, and the past of another.
        vague |= (
            fact.relation not in general
            and fact.ended
            and link.tense != "now"
            and fact.relation != link.relation
        )
        if not fact.denied and (vague or (fact.relation in akin and not fact.ended)):
            return fact.relation
    return ""


def _part_joined(link: Link, pages: PagesPath, reader: Reader) -> str:
    """The title of a part of the target that the source is joined to, such as a lab of an institute."""
    if link.relation not in ("works_at", "member_of", ANY_RELATION):
        return ""
    whole = f"{reader.names.type_of(link.target)}_of"
    parts = {
        fact.target
        for fact in pages.facts(link.target)
        if (fact.source, fact.relation) == (link.target, whole)
    }
    for fact in pages.facts(link.source) if parts else ():
        if fact.target in parts and fact.relation not in ("attended", "invested_in"):
            return reader.names.title(fact.target)
    return ""


def _only_mentioned(name: str, reader: Reader) -> str:
    """Why a name with no page is not known to be absent: a page's text holds it. Else empty."""
    assert reader.brain is not None
    holding = reader.brain.search(name, 1)
    return f'"{name}" has no page, though {reader.names.title(holding[0])} mentions it.' if holding else ""
