"""The page, live or as one file. Jinja escapes every value, and the policy lets only our own script run."""

import base64
import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from secondsource.decisions import Decision
from secondsource.inbox import Inbox
from secondsource.review.changes import changed_lines
from secondsource.review.marking import marked_lines, marks_of
from secondsource.review.picture import picture
from secondsource.review.questions import Question, questions
from secondsource.review.receipts import edges_in_receipts, has_rows, second_path, sides
from secondsource.review.rendering import rendered
from secondsource.review.surroundings import Surroundings
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import CheckedClaim, Level
from secondsource.views import wording

if TYPE_CHECKING:
    from secondsource.review.rows import RowSample

# Each level has a sign and a name as well as a colour.
_SIGNS = {
    Level.VERIFIED: "✓✓",
    Level.LIKELY_ACCURATE: "✓",
    Level.UNVERIFIED: "?",
    Level.DISPUTED: "≠",
    Level.LIKELY_INACCURATE: "✕",
    Level.FALSE: "✕✕",
    None: "…",
}


@dataclass(frozen=True)
class Live:
    """What a page needs in order to take decisions."""

    who: str
    seen: str
    """Names this state of the review. A form that comes back with another is refused."""
    history: Sequence[Decision]
    undoable: Sequence[Decision]
    borrowed: Sequence[Decision]
    notices: Sequence[str]
    wordings: Mapping[str, str]
    """Each question's, by its key. A form names it too, since a key may come to mean another question."""
    original: str = ""
    """The text before the operator's edits, if there are any."""
    checked_at: str = ""
    has_inbox: bool = False
    error: str = ""
    typed: Mapping[str, str] = field(default_factory=dict)
    """The form that was refused, so that nobody types it twice."""
    is_from_an_old_page: bool = False
    """That form was sent from a page that showed an earlier state of the review."""


def render_html(report: Report, text: str, title: str, surroundings: Surroundings | None = None) -> str:
    """One file that needs no other. With `surroundings` it also shows quotes in context, and edges.

    It holds no rows of tables: it is made to be passed on, and they say far more than the document does.
    """
    return render_page(report, text, title, surroundings or Surroundings(), None)


def render_page(report: Report, text: str, title: str, surroundings: Surroundings, live: Live | None) -> str:
    asked = questions(report, text)
    edges = surroundings.edges([question.claim for question in asked if question.claim])
    marks = marks_of(asked)
    document, lines = rendered(text, marks), marked_lines(text, marks)
    return _render(
        "review.html",
        policy=policy(may_fetch=live is not None),
        report=report,
        title=title,
        live=live,
        questions=asked,
        fields=document.fields,
        left_out=[line for line in lines if any(at in line.span for at in document.left_out)],
        lines=lines,
        changes=changed_lines(live.original, text) if live and live.original else [],
        taken_on_trust=_taken_on_trust(report),
        sides=lambda claim: sides(claim, surroundings),
        picture=lambda claim: picture([*edges.get(claim.number, ()), *edges_in_receipts(claim)]),
        status=_status(report, asked),
    )


def render_rows(claim: CheckedClaim, samples: Sequence["RowSample"], address: str, problem: str = "") -> str:
    """`address` is this page's own, after which each sample's CSV is named."""
    title = f"The rows behind “{claim.text.strip().removesuffix('.')}”"
    return _render("rows.html", title=title, samples=samples, address=address, problem=problem)


def render_message(title: str, message: str, inbox: str = "") -> str:
    """`inbox` is the address of the inbox, if there is one."""
    return _render("message.html", title=title, message=message, inbox=inbox)


def render_inbox(inbox: Inbox, who: str, failures: Sequence[str] = ()) -> str:
    return _render(
        "inbox.html", title="Inbox", inbox=inbox, who=who, failures=failures, policy=policy(may_fetch=True)
    )


@cache
def policy(may_fetch: bool = False) -> str:
    """The Content-Security-Policy. Each page holds its own too, and only a live one may fetch."""
    style, *scripts = (
        f"'sha256-{base64.b64encode(hashlib.sha256(_asset(name).encode()).digest()).decode()}'"
        for name in ("page.css", "page.js", "inbox.js")
    )
    return (
        f"default-src 'none'; style-src {style}; script-src {' '.join(scripts)}; img-src data:; "
        "form-action 'self'; base-uri 'none'" + "; connect-src 'self'" * may_fetch
    )


def _status(report: Report, asked: Sequence[Question]) -> str:
    waiting = sum(question.standing == "open" for question in asked)
    approved = sum(claim.rests_on_a_person for claim in report.claims)
    if report.decision != "ship":
        return f"{wording.counted(waiting, 'question')} to settle before it ships."
    if approved:
        return f"It may ship, with {wording.counted(approved, 'claim')} approved but not verified."
    return wording.meaning(report)


def _taken_on_trust(report: Report) -> str:
    """How many of the claims that pass rest on something other than the checker's own reading of evidence."""
    counts = Counter(filter(None, map(_rests_on, report.claims)))
    if not counts:
        return ""
    (ground, most), *others = counts.most_common()
    parts = [f"{most} rest{'s' * (most == 1)} on {ground}", *(f"{count} on {each}" for each, count in others)]
    return f"Of {wording.counted(len(report.claims), 'claim')}, {', '.join(parts)}."


def _rests_on(claim: CheckedClaim) -> str:
    if claim.rests_on_a_person:
        return "a person’s word"
    if claim.level in (Level.UNVERIFIED, Level.DISPUTED) and claim.editorial:
        return "the author’s own word"
    if claim.level not in (Level.VERIFIED, Level.LIKELY_ACCURATE):
        return ""
    if claim.origin in ("caller", "caller_reading"):
        return "the producer’s own reading"
    support = [receipt.from_caller for receipt in claim.receipts if receipt.stance == "confirms"]
    return "sources that the producer supplied" if support and all(support) else ""


def _tone(claim: CheckedClaim) -> str:
    return "approved" if claim.rests_on_a_person else f"level-{int(claim.level or 0)}"


def _legible(value: object) -> object:
    """Escaping leaves control characters, which could reorder or hide what the operator reads."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return "\n".join(wording.printable(line.removesuffix("\r")) for line in value.split("\n"))


@cache
def _asset(name: str) -> Markup:
    return Markup((files("secondsource.review") / "data" / name).read_text(encoding="utf-8"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("secondsource.review", "data"),
        autoescape=True,
        finalize=_legible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(asset=_asset, policy=policy(), wording=wording, signs=_SIGNS, tone=_tone)
    templates.globals.update(has_rows=has_rows, second_path=second_path, levels=Level)
    return templates


def _render(name: str, **values: object) -> str:
    return _templates().get_template(name).render(values)
