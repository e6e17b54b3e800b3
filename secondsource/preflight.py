"""The entity pre-flight on its own: no engine, no key and no entailment model."""

from collections.abc import Iterable
from datetime import date

from secondsource.agent.checks.preflight.attestation import pre_flight
from secondsource.agent.checks.preflight.entities import PreFlight
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sources.load import Spec, load_records, load_sources
from secondsource.tools.limits import DOCUMENT
from secondsource.tools.text.vocabulary import detect_language


def pre_flight_check(
    script: str,
    sources: Spec | Iterable[Spec] = (),
    *,
    records: Spec | Iterable[Spec] = (),
    lang: str | None = None,
    today: date | None = None,
) -> PreFlight:
    """Look up each person, date, place, event and organisation of a script in its sources.

    A source is a file, folder or glob, or `{"name": ..., "text": ...}`. The language is detected unless
    given. PASS says that the entities occur in the sources, not that what is said of them is true.
    """
    if not script.strip():
        raise InputError("The script is empty. Give the text that is to be checked.")
    DOCUMENT.enforce(len(script), "The script")
    if (lang := lang or detect_language(script)) not in ("en", "es"):
        raise InputError(
            "The pre-flight reads English and Spanish only. If the text is in one, set lang to en or es."
        )
    evidence = [*load_sources(sources), *load_records(records)]
    if not evidence:
        raise InputError("No evidence was named. Give at least one source or record.")
    return pre_flight(script, evidence, lang, today or date.today())
