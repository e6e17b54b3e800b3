"""Joins a suite to the real checker, for `eval run` and for the pytest helper."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path

from secondsource.cli.cases import Setup
from secondsource.cli.running import replies
from secondsource.cli.suite_options import Seeding
from secondsource.engines import engine_name
from secondsource.evals.suites.case import Answer, Check, Question
from secondsource.evals.suites.reading import plain_documents
from secondsource.origins import without_password
from secondsource.profile_files import load_profile
from secondsource.schemas.errors import InputError
from secondsource.tools.files import read_file, read_text, write_atomically

_JUDGING_LAYERS = ("agent", "prompts", "graphstore", "tools", "schemas")


def check_with(setup: Setup, scheduler: str | None, db: str | None = None) -> Check:
    """`db` is what the cases were seeded from. They hold no password, and a cluster is sent none."""

    def with_password(question: Question) -> Question:
        if db and "://" in db and not scheduler and isinstance(case := question.case, dict) and "db" in case:
            return replace(question, case=case | {"db": db})
        return question

    def check(questions: Iterator[Question]) -> Iterator[Answer]:
        with closing(replies(map(with_password, questions), setup, scheduler)) as each:
            yield from (reply.answer for reply in each)

    return check


def described(setup: Setup) -> dict[str, str]:
    """What a resumed run must share with its first part. Settings may be private, so they are digested."""
    settings, profile = setup.settings, load_profile(setup.profile) if setup.profile else None
    own = settings.claude.model if setup.engine == "claude" else Path(settings.models.entailment).name
    return {
        "engine": engine_name(setup.reader),
        "model": setup.model or own,
        "web": "on" if setup.web else "",
        "cache": "" if setup.use_cache else "off",
        "profile": f"{profile.name} {digest(profile.model_dump_json())}" if profile else "",
        "settings": digest(settings.model_dump_json(exclude={"engine"})),
        "code": _code_digest(),
    }


def suite_or_documents(paths: list[Path]) -> tuple[Path | None, list[Path]]:
    """What the arguments of `eval run` name: one suite, or true documents."""
    found = {path: plain_documents(path) for path in paths}
    for path, documents in found.items():
        if not path.exists():
            raise InputError(f"There is no document and no suite at {path}. Check the path.")
        if not documents and len(found) > 1:
            raise InputError(
                f"{path} is read as a suite, which runs alone. If it is a true report, use --document."
            )
        if not documents:
            return path, []
    return None, [document for documents in found.values() for document in documents]


def seeding_digest(seeding: Seeding, documents: list[Path], limit: int) -> str:
    """Of all that a suite is seeded with. An edited document changes it, so that no old text is scored."""
    contents = [(path, hashlib.sha256(read_file(path)).hexdigest()) for path in documents]
    if (db := seeding.evidence.db) and "://" in db:
        # The digest is stored, and a password could be guessed from it.
        seeding = replace(seeding, evidence=replace(seeding.evidence, db=without_password(db)))
    return digest(repr((seeding, contents, limit)))


def seeded(folder: Path, seeding: Seeding, documents: list[Path], limit: int, restart: bool) -> Path:
    """The suite in this folder, seeded only if it is not there yet: a resumed run needs the same cases."""
    note, cases = folder / "seeded.json", folder / "cases.jsonl"
    wanted = json.dumps({"version": 1, "arguments": seeding_digest(seeding, documents, limit)}) + "\n"
    if cases.exists() and not note.exists():
        raise InputError(f"{cases} is not from `eval run`. Name another folder with --out.")
    if cases.exists() and not restart:
        if read_text(note) != wanted:
            raise InputError(
                f"The suite in {folder} was seeded with other options or documents. "
                "Name another folder with --out, or replace it with --restart."
            )
        return cases
    # In this order, a process that dies midway leaves no cases beside a note that is not theirs.
    try:
        cases.unlink(missing_ok=True)
        write_atomically(note, wanted)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Change --out.") from error
    return seeding.write(folder, documents, limit)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]


@cache
def _code_digest() -> str:
    """It changes with a prompt, a word list or a rule, as a version number would not."""
    total = hashlib.sha256()
    for layer in _JUDGING_LAYERS:
        for path in sorted(Path(str(files(f"secondsource.{layer}"))).rglob("*")):
            if path.suffix in (".py", ".txt", ".toml"):
                total.update(path.read_bytes())
    return total.hexdigest()[:12]
