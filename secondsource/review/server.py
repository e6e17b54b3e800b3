"""The review page's server: loopback only, behind a token that works once."""

import logging
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Protocol
from urllib.parse import parse_qsl, quote

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from secondsource.html_documents import is_html_document
from secondsource.inbox import Inbox
from secondsource.review.drafts import Review
from secondsource.review.page import Live, policy, render_inbox, render_message, render_page, render_rows
from secondsource.review.reviewer import Reviewer
from secondsource.schemas.errors import InputError, SecondsourceError
from secondsource.tools.documents.formats.detection import LAID_OUT
from secondsource.tools.limits import Limit

_log = logging.getLogger(__name__)
_HOST = "127.0.0.1"
_COOKIE = "secondsource"
_TEXT_ENDINGS = (".md", ".mdx", ".markdown", ".txt", ".json", ".html", ".htm")
_AS_MARKDOWN = (
    "The download is Markdown. To keep the layout, make the changes that it lists in your own file."
)
_FORM = Limit(4_000_000, "bytes", "Add a long source as a file.")
_NO_TOKEN = (
    "This page needs its token, and each works once. Open the last address that `secondsource review` "
    "printed. If it printed one for a visit that was not yours, end it with Ctrl-C."
)
_OVERTAKEN = "The review changed while this page was open. Look again."
_CANNOT_GO_ON = "The review cannot go on"
_INTERNAL_ERROR = "Internal error. The text has not passed, and the terminal says what went wrong."
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would also blank the Origin of our own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Documents(Protocol):
    """All that waits in one state folder."""

    who: str

    def inbox(self) -> Inbox: ...

    def reviewer(self, document: str) -> Reviewer:
        """For an entry of the inbox, by its id. It is good until another's is asked for."""


class ReviewServer:
    """It listens from the moment that it is made, so `address` can be opened before `run`.

    Args:
        source: One document's reviewer, or all the documents of an inbox.
        on_address: Is told the new address whenever the last one has been used.
    """

    def __init__(
        self, source: Reviewer | Documents, port: int = 0, on_address: Callable[[str], None] = lambda _: None
    ) -> None:
        try:
            self._socket = socket.create_server((_HOST, port))
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another.") from error
        self._source, self._turn, self._on_address = source, threading.Lock(), on_address
        port = self._socket.getsockname()[1]
        self._hosts = (f"{_HOST}:{port}", f"localhost:{port}")
        self._token, self._pass = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        # Browsers send a host's cookies to all its ports. An unguessable path keeps ours from other servers.
        self._home = f"/{secrets.token_hex(8)}/"
        page = self._home if isinstance(source, Reviewer) else f"{self._home}{{document}}/"
        routes = [
            Route("/", self._enter),
            Route(page, self._show),
            Route(page, self._decide, methods=["POST"]),
            Route(f"{page}text", self._download),
            Route(f"{page}rows-{{seen}}-{{claim:int}}", self._rows),
            Route(f"{page}rows-{{seen}}-{{claim:int}}.{{part:int}}.csv", self._rows),
            Route(self._home, self._inbox),
            Route(self._home, self._check_outdated, methods=["POST"]),
        ]
        app = Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=self._guard)])
        config = uvicorn.Config(app, log_config=None, access_log=False, proxy_headers=False, ws="none")
        self._server = uvicorn.Server(config)

    @property
    def address(self) -> str:
        """It lets one browser in, since others can read it on that browser's command line."""
        return f"http://{self._hosts[0]}/?token={self._token}"

    def run(self) -> None:
        """Until `stop`, or Ctrl-C."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    async def _guard(self, request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        refusal = self._refusal(request)
        inbox = "" if isinstance(self._source, Reviewer) else self._home
        # Even if the host program has put a handler on uvicorn's access log, it finds no token there.
        request.scope["query_string"] = b""
        try:
            response = PlainTextResponse(refusal, 403) if refusal else await proceed(request)
        except SecondsourceError as error:
            response = HTMLResponse(render_message(_CANNOT_GO_ON, str(error), inbox), 503)
        except Exception as error:
            _log.exception("Internal error (%s: %s)", type(error).__name__, error)
            response = HTMLResponse(render_message(_CANNOT_GO_ON, _INTERNAL_ERROR, inbox), 500)
        response.headers.update(
            {**_HEADERS, "Content-Security-Policy": f"{policy(may_fetch=True)}; frame-ancestors 'none'"}
        )
        return response

    def _refusal(self, request: Request) -> str:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        if host not in self._hosts:
            return "This page answers only at its loopback address."
        if origin != f"http://{host}" and (origin or request.method not in ("GET", "HEAD")):
            return "This page takes requests only from itself."
        if request.scope["path"] == "/":
            given, wanted = request.query_params.get("token", ""), self._token
        else:
            given, wanted = request.cookies.get(_COOKIE, ""), self._pass
        if not secrets.compare_digest(given.encode(), wanted.encode()):
            return _NO_TOKEN
        if request.scope["path"] == "/":
            # Here, with nothing awaited since the comparison, so that two requests cannot both use it.
            self._token = secrets.token_urlsafe(32)
            self._on_address(self.address)
        return ""

    def _enter(self, _: Request) -> Response:
        """Trades the token for a cookie, so that no page has it in its address."""
        response = RedirectResponse(self._home, 303)
        response.set_cookie(_COOKIE, self._pass, path=self._home, httponly=True, samesite="lax")
        return response

    def _inbox(self, _: Request) -> Response:
        assert not isinstance(self._source, Reviewer)
        return HTMLResponse(render_inbox(self._source.inbox(), self._source.who))

    def _check_outdated(self, _: Request) -> Response:
        """Checks again each document that a lesson has outdated. One that fails does not stop the rest."""
        assert not isinstance(self._source, Reviewer)
        failures: list[str] = []
        for entry in (each for each in self._source.inbox().waiting if each.is_outdated):
            try:
                with self._turn:
                    review = self._source.reviewer(entry.id).review()
                failures += (f"{entry.title}: {each}" for each in review.cautions)
            except SecondsourceError as error:
                failures.append(f"{entry.title} was not checked. {error}")
        if failures:
            return HTMLResponse(render_inbox(self._source.inbox(), self._source.who, failures), 409)
        return RedirectResponse(self._home, 303)

    def _reviewer(self, request: Request) -> Reviewer:
        source = self._source
        return source if isinstance(source, Reviewer) else source.reviewer(request.path_params["document"])

    def _show(self, request: Request) -> Response:
        with self._turn:
            return self._page(self._reviewer(request))

    async def _decide(self, request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _FORM.most:
                return HTMLResponse(
                    render_message("Nothing was changed", str(_FORM.passed_by("The form"))), 413
                )
        return await run_in_threadpool(self._act, request, dict(parse_qsl(body.decode(errors="replace"))))

    def _download(self, request: Request) -> Response:
        with self._turn:
            reviewer = self._reviewer(request)
            text, path = reviewer.draft().text, Path(reviewer.subject.title)
        # A draft's name has no ending, and a Word or PDF document was read as Markdown.
        ending = path.suffix if path.suffix.lower() in _TEXT_ENDINGS else _ending_for(text)
        stem = path.stem if path.suffix.lower() in (*_TEXT_ENDINGS, *LAID_OUT) else path.name
        name = quote(f"{stem}.mended{ending}", errors="replace")
        return PlainTextResponse(
            text, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        )

    def _rows(self, request: Request) -> Response:
        """A page of the rows behind a claim's figure, or with `part` a CSV of them."""
        from secondsource.review.rows import row_samples, rows_as_csv

        named = request.path_params
        with self._turn:
            reviewer = self._reviewer(request)
            review = reviewer.review()
            claim = next((each for each in review.report.claims if each.number == named["claim"]), None)
            if named["seen"] != review.seen or claim is None:
                return HTMLResponse(render_message("These rows are out of date", _OVERTAKEN), 409)
            address = f"rows-{review.seen}-{claim.number}"
            try:
                stores = reviewer.subject.surroundings(review.draft.sources).stores()
                if "part" not in named:
                    return HTMLResponse(render_rows(claim, row_samples(claim, stores), address))
                data = rows_as_csv(claim, stores, named["part"])
            except SecondsourceError as error:
                return HTMLResponse(render_rows(claim, [], address, str(error)))
        name = f"claim-{claim.number}-rows-{named['part']}.csv"
        saved = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(data, media_type="text/csv", headers=saved)

    def _act(self, request: Request, form: Mapping[str, str]) -> Response:
        with self._turn:
            reviewer = self._reviewer(request)
            try:
                review = reviewer.review(afresh=form.get("action") == "check")
                if form.get("action") != "check":
                    if form.get("seen") != review.seen:
                        return self._page(reviewer, _OVERTAKEN, _carried_over(form, review), is_old=True)
                    _carry_out(form, reviewer, review)
            except SecondsourceError as error:
                return self._page(reviewer, str(error), form)
        return RedirectResponse(request.url.path, 303)

    def _page(
        self,
        reviewer: Reviewer,
        error: str = "",
        typed: Mapping[str, str] | None = None,
        is_old: bool = False,
    ) -> Response:
        review, subject = reviewer.review(), reviewer.subject
        draft, notices = review.draft, review.notices
        if draft.changes and Path(subject.title).suffix.lower() in LAID_OUT:
            notices = [*notices, _AS_MARKDOWN]
        live = Live(
            who=reviewer.who,
            seen=review.seen,
            history=draft.history,
            undoable=draft.undoable,
            borrowed=review.borrowed,
            notices=notices,
            wordings={each.key: each.wording for each in review.questions},
            original=draft.original if draft.changes else "",
            checked_at=subject.checked_at,
            has_inbox=not isinstance(self._source, Reviewer),
            error=error,
            typed=typed or {},
            is_from_an_old_page=is_old,
        )
        page = render_page(
            review.report, draft.text, subject.title, subject.surroundings(draft.sources), live
        )
        return HTMLResponse(page, 409 if error else 200)


def _ending_for(text: str) -> str:
    return ".html" if is_html_document(text) else ".json" if text.lstrip().startswith("{") else ".md"


def _carried_over(form: Mapping[str, str], review: Review) -> dict[str, str]:
    """An outdated form, with the number that its question has now. The old one may name another claim."""
    same = [each.key for each in review.questions if each.wording.split() == form.get("about", "").split()]
    key = form.get("question", "") if form.get("question") in same else next(iter(same), "")
    return {**form, "question": key} | ({} if key else {"action": ""})


def _carry_out(form: Mapping[str, str], reviewer: Reviewer, review: Review) -> None:
    name, why = form.get("question", ""), form.get("why", "")
    match form.get("action"):
        case "confirm":
            reviewer.confirm(review, name, why)
        case "dismiss":
            reviewer.dismiss(review, name, why)
        case "ask":
            reviewer.ask(review, name, form.get("sql", ""), why)
        case "choose":
            term = form.get("term", "") if form.get("keep") else None
            reviewer.choose(review, name, _number(form.get("reading", "")), why, term)
        case "edit":
            reviewer.edit(review, name, form.get("wording", ""), why, _number(form.get("place", "1")))
        case "accept":
            reviewer.accept(review, name, why)
        case "cut":
            reviewer.cut(review, name, why)
        case "source" if form.get("path", "").strip() and form.get("text", "").strip():
            raise InputError("Give a file or paste a text, not both at once.")
        case "source" if path := form.get("path", "").strip():
            reviewer.add_source(review, Path(path), why)
        case "source":
            reviewer.paste_source(review, form.get("text", ""), why)
        case "undo":
            reviewer.undo(review.draft, _number(form.get("decision", "")), why)
        case _:
            raise InputError("The form names no action. Use the page's own buttons.")


def _number(typed: str) -> int:
    """0, which names nothing, for what is no number."""
    return int(typed) if typed.isdecimal() and len(typed) < 18 else 0
