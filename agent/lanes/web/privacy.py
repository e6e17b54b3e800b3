"""What may leave the machine. When in doubt, a claim is private."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from secondsource.agent.holdings import Holdings
from secondsource.agent.lanes.web.wording import cues, names_in, sentences_of, wordings
from secondsource.schemas.claim import Category, Claim, Stretch
from secondsource.schemas.settings import WebSettings
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.known_names import known_places, name_words
from secondsource.tools.text.words import spaced, words
from secondsource.tools.web.links import without_addresses

_US = re.compile(r"\bus\b")
_I = re.compile(r"(?:^\W*|[.,;:!?] |\b[a-z]+ )I\b")
_QUOTED = re.compile('["“«][^"“”«»]+["”»]')
_CONTACT = re.compile(r"\w@\w+\.\w|\[\[")
_LOWER_CASE = re.compile(r"(?<![\w'’])[a-z]{4,}(?![\w]|['’]t)")
_OPENS_WITH = re.compile(r"\W*(?:(?:el|la|los|las) )?", re.I)


class PrivacyFilter:
    """Says which of one document's claims and links are private.

    It reads the whole document, since a name that is shown to be the author's is private wherever it stands.
    """

    def __init__(
        self,
        text: str,
        claims: Iterable[Claim],
        lang: str,
        holdings: Holdings,
        english: English,
        settings: WebSettings,
    ) -> None:
        self._text, self._holdings, self._english = text, holdings, english
        self._lang = lang
        self._secret = list(map(spaced, settings.private_names))
        self._public = list(map(spaced, settings.public_names))
        self._reasons = {each: self._own_reason(self._wording(each)) for each in sentences_of(text)}
        # A claim's own wording spells out who "she" is.
        for claim in claims:
            under_ours = "its heading speaks in the first person" if cues("ours", claim.section) else ""
            if why := under_ours or self._own_reason(without_addresses(claim.text)):
                for sentence in filter(claim.overlaps, self._reasons):
                    self._reasons[sentence] = self._reasons[sentence] or why

    def sentence_of(self, stretch: Stretch) -> Stretch:
        held = [each for each in self._reasons if each.overlaps(stretch)] or [stretch]
        return Stretch(start=held[0].start, end=held[-1].end)

    def why_private(self, claim: Claim) -> str:
        """Why nothing of a claim may be sent, not even its links. Its whole sentence counts."""
        return self.why_private_at(claim) or self._shared_name(claim.text)

    def why_private_at(self, stretch: Stretch) -> str:
        for sentence, reason in self._reasons.items():
            if sentence.overlaps(stretch) and (why := reason or self._shared_name(self._wording(sentence))):
                return why
        return ""

    def is_private_address(self, url: str) -> bool:
        path = " ".join(words(unquote(url)))
        return any(name in f" {path} " for name in self._secret) or any(
            not self._is_declared(name) for name in self._holdings.pages_named(path)
        )

    def is_in_doubt(self, claim: Claim) -> bool:
        """Whether a claim may be private though it names nothing private, as "revenue fell in Spain" may."""
        if self._is_about_a_name(claim):
            return False
        is_business = claim.category in (Category.METRIC, Category.DEAL) or wordings("metrics", claim.text)
        leans = any(found.start() == 0 for found in cues("leaning", claim.text))
        return bool(self._holdings or any(self._reasons.values()) or is_business or leans)

    def _wording(self, stretch: Stretch) -> str:
        written = unicodedata.normalize("NFC", self._text[stretch.start : stretch.end])
        return " ".join(without_addresses(written).split())

    def _own_reason(self, text: str) -> str:
        unquoted = _QUOTED.sub("", text)
        if cues("ours", text) or _US.search(text) or cues("mine", unquoted) or _I.search(unquoted):
            return "it speaks in the first person"
        if _CONTACT.search(text):
            return "it holds an email address or a link to a note"
        if any(name in spaced(text) for name in self._secret):
            return "it holds one of web.private_names"
        name = next(self._names_held(text), "") if self._holdings else ""
        return name and f"your own evidence holds “{name}”"

    def _names_held(self, text: str) -> Iterator[str]:
        yield from (name for name in self._holdings.pages_named(text) if not self._is_declared(name))
        for phrase, is_place in self._phrases(text):
            # A place is public although a brain mentions it.
            if self._holdings.records(phrase) or (not is_place and self._holdings.mentions(phrase)):
                yield phrase

    def _shared_name(self, text: str) -> str:
        shared = (phrase for phrase, is_place in self._phrases(text) if not is_place)
        name = next((phrase for phrase in shared if spaced(phrase) in self._private_wording), "")
        return name and f"“{name}” also stands in a private sentence"

    @cached_property
    def _private_wording(self) -> str:
        return "\n".join(spaced(self._wording(each)) for each, reason in self._reasons.items() if reason)

    def _phrases(self, text: str) -> Iterator[tuple[str, bool]]:
        """Each name that is not declared public, then its telling words; and whether it is a place."""
        for start, end in names_in(text, self._english):
            name = text[start:end]
            if not self._is_declared(name):
                parts = name.split(" ")
                is_place = _is_place(words(name), text[:start])
                telling = [part for part in parts if not self._english.is_common(part)]
                yield from ((phrase, is_place) for phrase in dict.fromkeys([name, *telling]))
        # A name in lower case is in no dictionary.
        for word in _LOWER_CASE.findall(text) if self._lang == "en" else ():
            if not (self._english.is_common(word) or self._is_declared(word)):
                yield word, False

    def _is_held(self, phrase: str) -> bool:
        is_shared = spaced(phrase) in self._private_wording
        return is_shared or self._holdings.records(phrase) or self._holdings.mentions(phrase)

    def _is_declared(self, name: str) -> bool:
        return spaced(name) in self._public

    def _is_about_a_name(self, claim: Claim) -> bool:
        names = list(names_in(claim.text, self._english))
        if self._lang != "en":
            lead = _OPENS_WITH.match(claim.text)
            return any(lead and start <= lead.end() for start, _ in names)
        parsed = self._english.nlp(claim.text)
        # A firm whose name is an ordinary word, and opens the sentence.
        firms = (each for each in parsed.ents if each.label_ == "ORG")
        names += [
            (firm.start_char, firm.end_char)
            for firm in firms
            if self._is_declared(firm.text) or not self._is_held(firm.text)
        ]
        subjects = [token for token in parsed if token.dep_.startswith("nsubj") and token.head.dep_ == "ROOT"]
        # "Norland's capital" and "the capital of Norland" are about Norland too.
        owners = [child for subject in subjects for child in subject.children if child.dep_ == "poss"]
        wholes = [
            whole
            for subject in subjects
            for of in subject.children
            if of.lower_ in ("of", "at")
            for whole in of.children
        ]
        return any(
            start <= token.idx < end for token in (*subjects, *owners, *wholes) for start, end in names
        )


def _is_place(keys: Sequence[str], before: str) -> bool:
    """Whether a name is a place's. Its article tells the Vell Bridge from a person called Bridge."""
    is_headed = len(keys) > 1 and not {keys[0], keys[-1]}.isdisjoint(name_words("heads", "place"))
    return tuple(keys) in known_places() or (is_headed and words(before)[-1:] in (["the"], ["el"], ["la"]))
