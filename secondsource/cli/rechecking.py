"""Where a review's text and reports come from: a file or a run, and the named evidence or the run's own."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from secondsource.agent.claims.given import find_quote
from secondsource.agent.inputs import Caller
from secondsource.checker import Checker
from secondsource.cli.check import read_document
from secondsource.cli.options import EvidenceOptions, read_list
from secondsource.decisions import Decisions
from secondsource.destinations import allowed_settings, require_allowed
from secondsource.evidence import Named, OpenEvidence
from secondsource.exchanges import as_last_read
from secondsource.graphstore.tables.store import Store
from secondsource.inbox import is_outdated
from secondsource.lessons.lane import Trial
from secondsource.origins import Origin, without_password
from secondsource.recording import login
from secondsource.review.drafts import Review
from secondsource.review.reviewer import Subject
from secondsource.review.surroundings import Surroundings
from secondsource.runs import Run, latest_runs, read_run, run_path, working_copy, working_path, write_run
from secondsource.schemas.claim import Production
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.settings_file import find_settings

_log = logging.getLogger(__name__)
_NAME_IT = "Name the evidence with --brain, --db, --source, --record or --web."


class Rechecker(Subject):
    """The `Subject` of a review that was started from the command line.

    Args:
        is_one_of_many: The options were given for a whole inbox, so they replace no run's own evidence.
    """

    def __init__(
        self,
        document: str,
        options: EvidenceOptions,
        lang: str | None,
        produced_by: Path | None,
        is_one_of_many: bool = False,
    ) -> None:
        if document == "-":
            raise InputError("Standard input cannot be reviewed. Give a file, or the id of a stored run.")
        self._file, self._options, self._state, self._lang = document, options, options.state, lang
        self._productions = read_list(produced_by, list[Production])
        path = None if Path(document).exists() else run_path(self._state, document)
        self._run = read_run(path) if path else None
        self.name = self._run.key if self._run else str(Path(document).resolve())
        if self._run and Decisions(self._state).history(document):
            # Earlier releases kept such decisions under the run's own id.
            self.name = document
        self.title = (
            Path(self.name).name if not self._run or Path(self._run.key).is_absolute() else self._run.document
        )
        is_named = any(
            (options.brain, options.db, options.source, options.record, options.web, options.profile)
        )
        may_need_it = is_one_of_many or options.names_only_servers or not is_named
        last = self._run or (self._last_of_the_file() if may_need_it else None)
        has_its_own = (
            last and last.origin and (is_one_of_many or (self._run and not options.is_named_by_options))
        )
        is_unlocked = options.names_only_servers and self._had_those(last)
        self._uses_options = is_named and not (has_its_own or is_unlocked)
        self._base = self._run or (None if self._uses_options else last)
        """The run that says what the evidence is, where the options do not."""
        self._latest: Run | None = None
        self._kept: tuple[Run, int] | None = None
        self._may_reuse = not (self._uses_options or is_unlocked)
        self._open: tuple[Sequence[str], Checker] | None = None
        """The added sources, and the checker that holds them."""
        self._tables: OpenEvidence | None = None
        """The run's tables, opened for their rows while no checker holds them."""

    @property
    def remembered(self) -> Origin | None:
        """The evidence that is used in place of the options'."""
        return self._base.origin if self._base and not self._uses_options else None

    def read(self) -> str:
        return self._run.text if self._run else read_document(self._file)

    def check(self, text: str, added: Sequence[str]) -> Report:
        stored = self._stored(text, added) if self._may_reuse else None
        if stored and not (self._can_check and is_outdated(stored, self._state)):
            _log.info("No evidence is named, so this is the check of %s.", stored.checked_at[:19])
        else:
            stored = self._checked(text, added)
        self._latest, self.checked_at = stored, stored.checked_at
        return stored.report

    def try_question(self, text: str, added: Sequence[str], trial: Trial) -> None:
        self._checked(text, added, trial)

    def is_outdated(self, added: Sequence[str]) -> bool:
        return self._can_check and self._latest is not None and is_outdated(self._latest, self._state)

    def expire(self) -> None:
        # With nothing to check against, the stored report is all that there is.
        self._may_reuse = not self._can_check

    def notices(self) -> list[str]:
        notices = []
        if self._latest and not self._can_check and is_outdated(self._latest, self._state):
            notices.append(
                f"The evidence or a kept answer has changed since this check. {self._why_no_check}"
            )
        if self._run and _has_other_words(Path(self._run.key), self._run.text):
            notices.append(
                f"{self.title} has changed since this run, and this is its earlier text. "
                "Check the file again before you publish it or replace it."
            )
        return notices

    def keep(self, review: Review) -> None:
        draft, latest = review.draft, self._latest
        if latest is None or latest.text != draft.text:
            return
        key = self._run.key if self._run else self.name
        copy = latest.model_copy(update={"report": review.report, "original": draft.original, "key": key})
        # To look at a stored run changes nothing.
        if (draft.history or latest.original is not None) and (copy, draft.last) != self._kept:
            write_run(working_path(self._state, key), copy.model_copy(update={"version": 2}))
            self._kept = copy, draft.last

    def surroundings(self, added: Sequence[str]) -> Surroundings:
        if origin := self.remembered:
            return Surroundings(origin.brain, [*origin.sources, *added], origin.records, self._stores)
        named = self._options
        return Surroundings(
            named.brain or (), [*(named.source or ()), *added], named.record or (), self._stores
        )

    def close(self) -> None:
        if self._open:
            self._open[1].close()
        if self._tables:
            self._tables.close()
        self._open = self._tables = None

    def _stores(self) -> Sequence[Store]:
        """The open checker's, if there is one: a process may open some databases only once."""
        evidence = self._open[1]._evidence if self._open else self._tables
        if evidence is None and (origin := self.remembered):
            tables = origin.given_as_text(self._state).get("tables", ())
            named = Named(databases=self._databases(origin), tables=tables)
            settings = origin.settings_over(allowed_settings(False, "local", None), find_settings())
            evidence = self._tables = OpenEvidence(named, settings, not self._options.no_cache)
        stores = evidence.stores if evidence else []
        for store in stores:
            store.refresh()
        return stores

    @property
    def _can_check(self) -> bool:
        return self._uses_options or (self.remembered is not None and self.remembered.is_whole)

    @property
    def _why_no_check(self) -> str:
        if self.remembered:
            return "It was checked with a program's own parts, so only that program can check it again."
        return _NAME_IT

    def _had_those(self, run: Run | None) -> bool:
        """Whether the options name only the run's own servers, and so add nothing but their passwords."""
        named = map(without_password, self._options.db or ())
        return bool(run and run.origin and run.origin.is_whole and set(named) <= set(run.origin.db))

    def _last_of_the_file(self) -> Run | None:
        text = self.read()
        return latest_runs(self._state, [text]).get(text) or working_copy(self._state, self.name)

    def _stored(self, text: str, added: Sequence[str]) -> Run | None:
        key = self._run.key if self._run else self.name
        known = [working_copy(self._state, key), self._base]
        # A run of version 1 does not say which added sources it drew on.
        if not self.remembered and not any(each.source for each in Decisions(self._state).history(self.name)):
            known.append(latest_runs(self._state, [text]).get(text))
        same = [each for each in known if each and each.text == text and each.added == tuple(added)]
        if self._base and self._can_check:
            # A later run may have seen other evidence than the working copy did.
            same = [each for each in same if each.checked_at >= self._base.checked_at]
        return max(same, key=lambda each: each.checked_at, default=None)

    def _checked(self, text: str, added: Sequence[str], trial: Trial | None = None) -> Run:
        if not self._can_check:
            raise InputError(f"This needs a new check. {self._why_no_check}")
        if self._open is None or self._open[0] != added:
            self.close()
            origin = self.remembered
            self._open = added, self._reopened(origin, added) if origin else self._options.checker(*added)
        base, checker, began = self._base, self._open[1], datetime.now(UTC).isoformat()
        today, lang = (
            self._options.day or (base.today if base else None),
            self._lang or (base.lang if base else None),
        )
        productions = self._productions or list(base.produced_by if base else ())
        # Once a produced passage is edited its quote is gone. Its path is then barred for the whole text.
        placed = [
            each.model_copy(update={"quote": None})
            if each.quote and not find_quote(each.quote, text)
            else each
            for each in productions
        ]

        def check(caller: Caller) -> Report:
            return checker.check(
                text, today=today, lang=lang, produced_by=placed, _caller=caller, _trial=trial
            )

        name, may_mark = base.document if base else self._file, base is None or base.may_mark_editorial
        report = as_last_read(
            checker,
            self._state,
            text,
            check,
            Caller(page=name, may_mark_editorial=may_mark, is_logged=trial is None),
        )
        return Run(
            checked_at=began,
            document=name,
            text=text,
            report=report,
            asked_by=base.asked_by if base else login(),
            origin=self.remembered or _without(checker._remembered.kept_in(self._state), added),
            today=today,
            lang=lang,
            produced_by=tuple(productions),
            may_mark_editorial=may_mark,
            original=self.read(),
            added=tuple(added),
        )

    def _databases(self, origin: Origin) -> list[str]:
        """A state folder may have come with a clone, so its hosts need leave, as a settings file's do."""
        named = {without_password(each): each for each in self._options.db or () if "://" in each}
        try:
            require_allowed([each for each in origin.db if each not in named], None, "the run")
        except InputError as error:
            raise InputError(
                f"A run keeps no password: start again with its server's whole address as --db. {error}"
            ) from error
        require_allowed([], origin.profile, "the run")
        return [named.get(each, each) for each in origin.db]

    def _reopened(self, origin: Origin, added: Sequence[str]) -> Checker:
        options, texts = self._options, origin.given_as_text(self._state)
        databases = self._databases(origin)
        model = options.model or (None if options.engine else origin.model)
        engine = options.engine.value if options.engine else None if model else "local"
        settings = origin.settings_over(allowed_settings(origin.web, engine, model), find_settings())
        return Checker(
            origin.brain,
            db=databases,
            dbt=options.dbt,
            tables=texts.get("tables"),
            edges=texts.get("edges"),
            sources=[*origin.sources, *texts.get("sources", ()), *added],
            records=[*origin.records, *texts.get("records", ())],
            web=origin.web,
            profile=origin.profile,
            state=self._state,
            engine=engine,
            model=model,
            settings=settings,
            use_cache=not options.no_cache,
        )


def _has_other_words(file: Path, text: str) -> bool:
    """False for a key that names no file, and for a file that can no longer be read."""
    if not file.is_absolute():
        return False
    try:
        status = file.stat()
        return _words_of(file, status.st_ctime_ns, status.st_mtime_ns) != text.split()
    except (InputError, OSError):
        return False


@lru_cache(maxsize=1)
def _words_of(file: Path, *_times: int) -> list[str]:
    """Kept until the file's times change, since every view of the page asks, and a PDF is slow to read."""
    return read_document(str(file)).split()


def _without(origin: Origin, added: Sequence[str]) -> Origin:
    return origin.model_copy(update={"sources": tuple(each for each in origin.sources if each not in added)})
