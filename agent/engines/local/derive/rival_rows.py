"""A page can give one figure twice: in its frontmatter, and in its table of facts."""

from secondsource.agent.engines.local.derive.answers import Answer
from secondsource.agent.engines.local.derive.facts import Origin
from secondsource.agent.engines.local.derive.paths import PagesPath
from secondsource.agent.engines.local.derive.values import claimed_figure
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion
from secondsource.tools.text.words import spells
from secondsource.tools.values.comparing import RECORD, compare


def rival_rows(assertion: Assertion, found: Answer, pages: PagesPath, reader: Reader) -> list[Origin]:
    """The rows about the same attribute that would give the other verdict."""
    measure = assertion.measure
    if measure is None or pages.entity(measure.of) is None:
        return []
    attributes = reader.catalogue.attributes.of([reader.names.type_of(measure.of)])
    attribute = next((item for item in attributes if item.key == measure.attribute), None)
    if attribute is None:
        return []
    claimed, rivals = claimed_figure(assertion.answer), []
    for passage in (passage for passage in pages.page(measure.of).passages if passage.kind == "fact"):
        held = claimed_figure(passage.text)
        rest = passage.text[: held.start] + passage.text[held.end :] if held else passage.text
        roots = reader.english.content(rest) - (reader.english.content(assertion.answer) - attribute.own)
        if not roots & attribute.own or not roots <= attribute.own | attribute.synonyms:
            continue
        agrees = (
            compare(held, claimed, RECORD)
            if held and claimed
            else spells(passage.text, assertion.answer) or None
        )
        struck_out = passage.superseded and agrees and found.agrees
        if struck_out or (not passage.superseded and agrees is not None and agrees != found.agrees):
            rivals.append(Origin(measure.of, passage.line, passage.quote, prose=True))
    return rivals
