"""Puts a person's question to the evidence, under the refusals that hold for a model's."""

from collections.abc import Callable, Iterator
from functools import cached_property

from secondsource.agent.engines.model.comparing import compare
from secondsource.agent.engines.model.databases import Database, Databases, Graphs
from secondsource.agent.engines.model.document import Sentence
from secondsource.agent.engines.model.forms import QueryForm
from secondsource.agent.engines.model.graph_verdicts import graph_finding
from secondsource.agent.engines.model.names import Names
from secondsource.agent.engines.model.outcomes import outcome_of
from secondsource.agent.engines.model.planning import Query, why_refused
from secondsource.agent.engines.model.query_verdicts import verdict_of
from secondsource.agent.engines.model.statements import Statement
from secondsource.agent.engines.model.tables import Tables
from secondsource.agent.protocols import Context
from secondsource.agent.verdicts import joined, reconciled, side_of
from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.query.query_guards import doubt, fan_out_probes, refusal
from secondsource.graphstore.tables.wide_store import open_named
from secondsource.lessons.results import results_of, standing_alone
from secondsource.schemas.assertion import Assertion
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import StoreError, Unanswerable
from secondsource.schemas.lessons import CorrectedQuestion
from secondsource.schemas.settings import Settings
from secondsource.schemas.table_assertion import Ask, TableAssertion
from secondsource.schemas.verdict import Level, PossibleReading, Receipt, Verdict
from secondsource.tools.documents.blocks import read_blocks
from secondsource.tools.english.syntax import Name
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import find_dates

_ON_ONE_PATH = {2: Level.LIKELY_ACCURATE, 5: Level.LIKELY_INACCURATE}
_ASKS = "What does the operator's query give?"


class PlacedClaim:
    """A claim in its document, with the engine's verdict. `sql` is the person's, if they gave any."""

    def __init__(self, claim: Claim, verdict: Verdict, sql: str, context: Context) -> None:
        self._claim, self._verdict, self._context = claim, verdict, context
        self._results = tuple(results_of(claim, verdict, sql, context.today, context.lang))
        edges = [0, *(at for span in sorted(each.span for each in self._results) for at in span), None]
        pieces = (claim.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        *rest, last = (" ".join(piece.split()) for piece in pieces)
        self._frame = (*rest, last.removesuffix("."))

    def question(self, reading: PossibleReading) -> CorrectedQuestion:
        """The reading, tied to this claim."""
        return CorrectedQuestion(
            query=reading.query,
            assertions=() if reading.query else reading.assertions,
            asks=reading.question,
            frame=self._frame,
            results=tuple(each.words for each in self._results),
            headings=self._headings,
            periods=tuple(sorted(self._periods)),
        )

    def is_meant_by(self, question: CorrectedQuestion) -> bool:
        """Whether only its results differ, in a document that is about nothing new."""
        if (question.frame, len(question.results)) != (self._frame, len(self._results)):
            return False
        return question.headings == self._headings and self._periods <= set(question.periods)

    def derived(
        self, question: CorrectedQuestion, settings: Settings, entailment: Callable[[], Entailment]
    ) -> Verdict:
        """At level 2, 4 or 5.

        Raises Unanswerable or StoreError where the question decides nothing. Otherwise an empty result
        would turn a hard fail into a claim that may be confirmed.
        """
        if question.query:
            found = reconciled(
                [self._by_query(question, each, settings) for each in self._read_by(question, settings)]
            )
        else:
            typed = [self._as_now_claimed(each, question) for each in question.assertions]
            parts = [list(self._by_assertion(each, settings, entailment)) for each in typed]
            if not parts or not all(parts):
                raise Unanswerable("Its tables or pages are not among the evidence.")
            found = joined([reconciled(each) for each in parts], typed, ())
        if side_of(found) not in _ON_ONE_PATH:
            raise Unanswerable(" ".join(["It neither bears the claim out nor refutes it.", *found.notes]))
        found = found.model_copy(update={"level": _ON_ONE_PATH[side_of(found)]})
        return (
            reconciled([found, self._verdict]) if side_of(found) == 2 and self._is_denied_in_prose else found
        )

    @property
    def _is_denied_in_prose(self) -> bool:
        """A correction answers a misread query, but not a passage that says otherwise."""
        shares_the_question = any(isinstance(each, Assertion) for each in self._verdict.assertions)
        against = (each for each in self._verdict.receipts if each.stance == "contradicts" and each.quote)
        return any(each.path == "source" or not shares_the_question for each in against)

    @cached_property
    def _headings(self) -> tuple[str, ...]:
        blocks = (each for each in read_blocks(self._context.text) if each.text)
        own = next((each for each in blocks if each.extent[1] > self._claim.start), None)
        return (*own.headings, own.lead_in) if own else ()

    @cached_property
    def _periods(self) -> set[str]:
        context = self._context
        found = find_dates(context.text, context.today, "es" if context.lang == "es" else "en")
        claimed = [each.period for each in self._results if each.period]
        named, own = ({f"{each.first}..{each.last}" for each in some} for some in (found, claimed))
        return named - own

    def _read_by(self, question: CorrectedQuestion, settings: Settings) -> list[Database]:
        """The databases whose tables the query reads. Of several, those that the engine asked."""
        databases = Databases(settings.tables).of(self._context.evidence)
        if not databases:
            raise Unanswerable("The evidence has no tables, brain, edges or records to query.")
        if not (read := [each for each in databases if not refusal(question.query, each.tables)]):
            tables = sorted({name for each in databases for name in each.tables})
            raise Unanswerable(f"{refusal(question.query, tables)} The tables are {', '.join(tables)}.")
        asked = {each.source for each in self._verdict.receipts}
        return [each for each in read if each.source in asked] or read

    def _by_query(self, question: CorrectedQuestion, database: Database, settings: Settings) -> Verdict:
        query, names, sql = self._run(question, database), Names(), question.query
        assert query.outcome is not None
        # With no model to ask, a name means only the stored value that is spelt so.
        names.questions([query])
        if isinstance(database, Graphs):
            finding = graph_finding(query, database, names, settings.partial_relations)
            if finding.is_short and finding.is_of_a_brain and side_of(finding.verdict) == 5:
                raise Unanswerable("The graph lacks what is claimed, but the pages' prose may have it.")
            return finding.verdict
        if found := doubt(sql, database.store.schema):
            raise Unanswerable(" ".join(found))
        receipt = Receipt(
            path="sql", stance="context", source=database.source, query=sql, result=query.outcome.shown
        )
        verdict = verdict_of(query, compare(query, query.outcome, names), names, [receipt], "The tables give")
        return verdict.model_copy(update={"assertions": (TableAssertion(ask=Ask.VALUE, queries=(sql,)),)})

    def _run(self, question: CorrectedQuestion, database: Database) -> Query:
        text, sql, results = self._claim.text, question.query, self._results
        open_named(self._context.evidence.holdings.stores, sql)
        if any(is_negated(" ".join(text[: each.span[0]].split()[-2:])) for each in results):
            raise Unanswerable("The claim denies a result, so no query can be compared with it. Reword it.")
        if why := why_refused(sql, results, " ".join(self._frame), database):
            raise Unanswerable(why)
        if not results and (name := next(self._names_left_out(sql), None)):
            raise Unanswerable(f"It gives only true or false, and does not mention {name}.")
        probes = dict(fan_out_probes(sql, database.store.schema)) if isinstance(database, Tables) else {}
        rows, *probed = database.run([sql, *probes])
        if isinstance(rows, StoreError):
            raise rows
        for counts, fault in zip(probed, probes.values(), strict=True):
            if isinstance(counts, list) and any((row[0] or 0) > 1 for row in counts):
                raise Unanswerable(fault)
        try:
            outcome = outcome_of(rows, results, self._context.today)
        except Unanswerable as error:
            wanted = ", then ".join(f"a {each.type} for “{each.words}”" for each in results)
            raise Unanswerable(f"{error} It must give {wanted or 'true or false'}.") from None
        sentence = Sentence(0, text, "paragraph", 0, (), None, 0)
        wording = text.replace("{", "(").replace("}", ")")
        form = QueryForm(database=database.name, question=question.asks or _ASKS, sql=sql)
        return Query(Statement(sentence, (0, len(text)), wording, results), database, form, outcome)

    def _names_left_out(self, sql: str) -> Iterator[str]:
        """With no result to compare, any query that is true would pass. It must be about the claim."""
        text, evidence, written = self._claim.text, self._context.evidence, set(words(sql))
        reader = next(iter(evidence.brains_for(text)), evidence.reader)
        for mark in reader.names.marks(text, reader.today):
            name = text[mark.start : mark.end]
            if isinstance(mark, Name) and written.isdisjoint(
                words(" ".join([name, *(slug.rpartition("/")[2] for slug in mark.slugs)]))
            ):
                yield name

    def _as_now_claimed(
        self, assertion: Assertion | TableAssertion, question: CorrectedQuestion
    ) -> Assertion | TableAssertion:
        """With the claim's present results for its answer."""
        changed = {
            was: now.words
            for was, now in zip(question.results, self._results, strict=True)
            if was != now.words
        }
        if not changed:
            return assertion
        earlier = standing_alone(*changed)
        answered = {was for each in question.assertions for was in earlier.findall(each.answer)}
        if answered != changed.keys() or len(set(question.results)) < len(question.results):
            raise Unanswerable("The claim has changed in more than its answer.")
        return assertion.model_copy(
            update={"answer": earlier.sub(lambda was: changed[was[0]], assertion.answer)}
        )

    def _by_assertion(
        self, assertion: Assertion | TableAssertion, settings: Settings, entailment: Callable[[], Entailment]
    ) -> Iterator[Verdict]:
        held = self._context.evidence.holdings
        if isinstance(assertion, TableAssertion):
            open_named(held.stores, assertion.model_dump_json())
            stores = (
                e for e in held.stores if assertion.figure and assertion.figure.table in e.schema.by_name
            )
            yield from (TableDeriver(each, self._context.today).derive(assertion) for each in stores)
            return
        from secondsource.agent.engines.local.derive.derivation import Deriver

        for reader in self._context.evidence.brains_for(self._claim.text)[:1]:
            assert reader.brain is not None
            yield Deriver(reader.brain, reader, entailment, settings.partial_relations).derive(assertion)
