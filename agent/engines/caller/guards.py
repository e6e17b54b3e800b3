"""The model engine's guards for a reader that wrote the text."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date
from decimal import Decimal

from secondsource.agent.engines.caller.figures import as_written, is_within, misreadings, open_figures
from secondsource.agent.engines.caller.queries import is_a_condition, unexplained_number
from secondsource.agent.engines.caller.support import is_entailed, unsaid_words
from secondsource.agent.engines.model.citations import Citation, Wanted
from secondsource.agent.engines.model.document import Sentence
from secondsource.agent.engines.model.guards import Guards
from secondsource.agent.engines.model.masking import ReadDocument
from secondsource.agent.engines.model.outcomes import Outcome
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.engines.model.reading import Case
from secondsource.agent.engines.model.statements import Statement
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.text.words import spells
from secondsource.tools.values.comparing import with_rounding
from secondsource.tools.values.dates import Figure, Period
from secondsource.tools.values.quantities import find_quantities

_ABOUT_THE_SQL = re.compile(r"The query was refused|The query's column|The query gives|The column after")
_NO_CELL_IN_IT = re.compile(r"failed: (?:Binder|Parser|Catalog) Error|took over")
_MOST_TEXT, _LONGEST_NAME = 1_000, 120
_KIND_OF_ERROR = re.compile(r"\b[A-Z][A-Za-z ]{0,30} Error\b")


class ProducerGuards(Guards):
    def __init__(
        self,
        is_read: Callable[[Sentence], bool],
        entailment: Callable[[str], Entailment],
        today: date,
        lang: str,
    ) -> None:
        self._is_read, self._entailment, self._today = is_read, entailment, today
        self._lang = "es" if lang == "es" else "en"

    def is_read(self, sentence: Sentence) -> bool:
        return self._is_read(sentence)

    def query_fault(self, query: Query, text: ReadDocument) -> str:
        statement, sql = query.statement, query.form.sql
        seen = " ".join(
            [*text.context(statement.sentence), json.dumps(query.database.profile.get("metrics"))]
        )
        stated = {
            value for each in find_quantities(seen, self._lang) for value in (each.value, each.value / 100)
        }
        if (number := unexplained_number(sql, stated)) is not None:
            return f"The query works {number} into its result, and the text does not give that number."
        # A figure in words that two claims share may be the other's.
        for figure in () if text.beside(statement) else self.open_figures(statement.sentence, text):
            if is_within(figure, statement) and not self.is_used(figure, [query], text):
                said = statement.sentence.text[figure.start : figure.end]
                return f"The claim states “{said}”, and the query does not hold the data against it."
        return ""

    def outcome_fault(self, outcome: Outcome) -> str:
        """The producer is told a claim's right value, which must be no way to read a table."""
        texts = {cell for row in outcome.rows for cell in row if isinstance(cell, str)}
        is_long = sum(map(len, texts)) > _MOST_TEXT or any(len(each) > _LONGEST_NAME for each in texts)
        return "The query gives more text than a claim's names can be. Ask for less." * is_long

    def failure_shown(self, failure: str) -> str:
        """An error that arises while a query runs can quote any cell."""
        if _ABOUT_THE_SQL.match(failure) or _NO_CELL_IN_IT.search(failure[:80]):
            return failure
        kind = _KIND_OF_ERROR.search(failure)
        return f"The query failed as it ran{f' ({kind[0]})' if kind else ''}."

    def citation_fault(self, case: Case, citation: Citation) -> str:
        statement = case.about
        assert isinstance(statement, Statement)
        figures = [
            Wanted(each.words, as_written(each, statement.sentence, self._lang), is_result=True)
            for each in statement.results
            if each.amount
        ]
        if lacking := citation.lacks(figures):
            return f"The cited lines do not show {', '.join(lacking)}."
        is_english = all((text.lang or self._lang) == self._lang == "en" for text in citation.texts)
        if not is_entailed(case, citation, self._entailment("en" if is_english else "es")):
            return "The entailment model does not find that the cited lines say all of it."
        return ""

    def unsaid(self, case: Case, citation: Citation) -> list[str]:
        return unsaid_words(case, citation)

    def open_figures(self, sentence: Sentence, text: ReadDocument) -> list[Figure]:
        return open_figures(sentence, text.readings[sentence].statements, self._today, self._lang)

    def is_used(self, figure: Figure, queries: Collection[Query], text: ReadDocument) -> bool:
        """Whether a query tests a figure. A period may instead be that of the text, or of all the data."""
        if not isinstance(figure, Period):
            named = (name for query in queries for name in re.findall(r"[A-Za-z_]+\d\w*", query.form.sql))
            is_in_a_name = any(str(figure.value) in re.findall(r"\d+", name) for name in named)
            return is_in_a_name or any(is_a_condition(figure, query.form.sql) for query in queries)
        if figure.relative or not figure.year_given:
            return True
        titles = (
            text.document.sentences[at].text for each in queries for at in each.statement.sentence.frame
        )
        said = [*text.notes(), *titles, *(f"{each.form.sql} {each.database.profile}" for each in queries)]
        years = {str(year) for year in (figure.first.year, figure.last.year, figure.last.year + 1)}
        return not years.isdisjoint(re.findall(r"(?<!\d)\d{4}(?!\d)", " ".join(said)))

    def reading_faults(self, statement: Statement, queries: Sequence[Query]) -> Iterator[str]:
        """Why a pass by these queries rests on the producer's word for what its own figures mean."""
        yield from misreadings(statement, self._today, self._lang)
        for at, result in enumerate(statement.results):
            values = [value for query in queries if query.outcome for value in query.outcome.column(at)]
            if (
                result.amount
                and (written := as_written(result, statement.sentence, self._lang)) != result.covered
            ):
                plain = with_rounding(written)
                if not all(plain.covers(value) for value in values if isinstance(value, Decimal)):
                    bound = result.qualifier.replace("_", " ")
                    yield f"“{result.words}” was read as “{bound}”, and code finds no such word beside it."
            figures = (digits for name in result.names for digits in re.findall(r"\d+(?:[.,]\d+)*", name))
            if values and not all(spells(re.sub(r"[^\d.,]", " ", str(values)), each) for each in figures):
                yield f"“{result.words}” was read as a name, and its figure was not compared."
