"""Puts many small questions to a model in few requests, and asks only what it does not remember."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from pydantic import BaseModel, create_model

from secondsource.agent.engines.model.forms import Answer
from secondsource.agent.protocols import CutOff, Model
from secondsource.prompts import load_prompt
from secondsource.schemas.errors import EngineError
from secondsource.tools.cache import DiskCache, digest
from secondsource.tools.cancelling import stop_if_cancelled
from secondsource.tools.files import cache_folder

Form = TypeVar("Form", bound=Answer, covariant=True)
Json = dict[str, Any]

_CACHE_VERSION = 2
_REQUEST_SIZE = 600
_REQUESTS_AT_ONCE = 16
_AGAIN = "An earlier reply skipped these. Give exactly one entry for each."
_SKIPPED = "The model's reply gave no answer for this. Run the check again."


class Awaited(EngineError):
    """The model will answer later. The other steps go on, so that it gets all that can be asked by now."""


@dataclass(frozen=True)
class Task(Generic[Form]):
    """One kind of question. A request may hold several kinds."""

    name: str
    """Of its list, in the request and in the reply."""
    form: type[Form]
    prompts: tuple[str, ...]
    size: int
    """How much of a request one question takes up."""


@dataclass(frozen=True, eq=False)
class Question(Generic[Form]):
    task: Task[Form]
    id: str
    shown: Mapping[str, Any]
    key: object = None
    """All that its answer depends on, to remember it by. With None it is not remembered."""
    about: Any = None
    """For whoever builds the request's background."""
    is_worth_keeping: Callable[[Any], bool] = bool
    """An answer that leaves a claim unchecked is asked for again by the next check."""


Background = Callable[[Sequence[Question[Answer]]], Json]
"""What a request shows once for all of its questions."""


class Answers:
    def __init__(self) -> None:
        self.given: dict[Question[Answer], Answer | EngineError] = {}

    def __getitem__(self, question: Question[Form]) -> Form | EngineError:
        return cast("Form | EngineError", self.given[question])


def reply_cache(identity: str, is_on: bool = True, folder: Path | None = None) -> DiskCache:
    """The cache of one model's answers. Its `identity` keeps a stand-in's apart from the real one's."""
    return DiskCache(folder or cache_folder() / "replies", (_CACHE_VERSION, identity), is_on)


class Asker:
    """Good for one check. Once every request of a step has failed, the later steps make none."""

    def __init__(self, model: Model, replies: DiskCache) -> None:
        self.model, self.cache = model, replies
        self.asked: list[Question[Answer]] = []
        self.is_waiting = False
        self._failure: EngineError | None = None

    def ask(self, questions: Sequence[Question[Answer]], background: Background) -> Answers:
        """An answer or an error for every question."""
        answers, open_questions = Answers(), []
        self.asked += questions
        for question in questions:
            if question.key is not None and (known := self.cache.get(_key(question), question.task.form)):
                answers.given[question] = known
            else:
                open_questions.append(question)
        if self._failure:
            answers.given |= dict.fromkeys(open_questions, self._failure)
            return answers
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            # Backgrounds are built here, since stores serve one thread at a time.
            batches = [(batch, "") for batch in _batches(open_questions)]
            while batches:
                stop_if_cancelled()
                requests = [_request(batch, background(batch), note) for batch, note in batches]
                replies = pool.map(partial(_send, self.model), (batch for batch, _ in batches), requests)
                batches = [
                    again
                    for (batch, note), reply in zip(batches, replies, strict=True)
                    for again in self._take(batch, reply, answers, is_last_try=bool(note))
                ]
        given = [answers.given[question] for question in open_questions]
        failures = [each for each in given if isinstance(each, EngineError) and str(each) != _SKIPPED]
        if any(isinstance(each, Awaited) for each in given):
            self.is_waiting = True
        elif given and len(failures) == len(given):
            self._failure = failures[0]
        return answers

    def forget(self, question: Question[Answer]) -> None:
        self.cache.delete(_key(question))

    def _take(
        self, batch: list[Question[Answer]], reply: BaseModel | EngineError, into: Answers, is_last_try: bool
    ) -> list[tuple[list[Question[Answer]], str]]:
        """Files a reply's answers, and returns the batches that are to be asked again."""
        if isinstance(reply, CutOff) and len(batch) > 1:
            return [(batch[: len(batch) // 2], ""), (batch[len(batch) // 2 :], "")]
        if isinstance(reply, EngineError):
            into.given |= dict.fromkeys(batch, reply)
            return []
        forms = [((name, form.id), form) for name, listed in reply for form in listed]
        times, by_id, skipped = Counter(key for key, _ in forms), dict(forms), []
        for question in batch:
            if times[key := (question.task.name, question.id)] != 1:
                skipped.append(question)
                continue
            into.given[question] = by_id[key]
            if question.key is not None and question.is_worth_keeping(by_id[key]):
                self.cache.put(_key(question), by_id[key])
        into.given |= dict.fromkeys(skipped, EngineError(_SKIPPED))
        return [(skipped, _AGAIN)] if skipped and not is_last_try else []


def prompt_version(task: Task[Answer]) -> str:
    return _digest_of(("role", *task.prompts))


@cache
def _digest_of(prompts: tuple[str, ...]) -> str:
    return digest(*map(load_prompt, prompts))


def _key(question: Question[Answer]) -> object:
    return prompt_version(question.task), question.key


def _batches(questions: Sequence[Question[Answer]]) -> Iterator[list[Question[Answer]]]:
    batch: list[Question[Answer]] = []
    size = 0
    for question in questions:
        if size + question.task.size > _REQUEST_SIZE:
            yield batch
            batch, size = [], 0
        batch.append(question)
        size += question.task.size
    if batch:
        yield batch


def _tasks(batch: Sequence[Question[Answer]]) -> tuple[Task[Answer], ...]:
    return tuple(sorted({question.task for question in batch}, key=lambda task: task.name))


def _request(batch: Sequence[Question[Answer]], background: Json, note: str) -> str:
    lists = {
        task.name: [filled({"id": each.id, **each.shown}) for each in batch if each.task is task]
        for task in _tasks(batch)
    }
    return json.dumps(filled(background | lists | {"note": note}), ensure_ascii=False)


def filled(entries: Mapping[str, Any]) -> Json:
    """Without the entries that are empty."""
    return {key: value for key, value in entries.items() if value}


def _send(model: Model, batch: Sequence[Question[Answer]], request: str) -> BaseModel | EngineError:
    tasks = _tasks(batch)
    prompts = dict.fromkeys(["role", *(name for task in tasks for name in task.prompts)])
    try:
        return model.ask(["\n".join(map(load_prompt, prompts))], request, _schema(tasks))
    except EngineError as error:
        return error


@cache
def _schema(tasks: tuple[Task[Answer], ...]) -> type[BaseModel]:
    fields: Json = {task.name: (list[task.form], ...) for task in tasks}  # type: ignore[name-defined]
    return create_model("Answers", **fields)
