"""spaCy's English pipeline: its parser, and word forms from the tables that ship in it."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from secondsource.tools.text.words import fold, stem, word_lists, words

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_REMEMBERED = 50_000
_PARSES_KEPT = 4_000


@cache
def grammar(name: str) -> frozenset[str]:
    """One of the word lists in data/grammar.toml."""
    return frozenset(word_lists(__package__, "grammar")[name])


class English:
    def __init__(self, nlp: "Language") -> None:
        self.nlp = nlp
        lookups = nlp.get_pipe("lemmatizer").lookups  # type: ignore[attr-defined]
        index, irregular, rules = map(lookups.get_table, ("lemma_index", "lemma_exc", "lemma_rules"))
        kinds = ("noun", "verb", "adj", "adv")
        self._lemmas: dict[str, frozenset[str]] = {kind: frozenset(index[kind]) for kind in kinds}
        self._irregular: dict[str, dict[str, list[str]]] = {kind: irregular.get(kind, {}) for kind in kinds}
        self._endings: dict[str, list[list[str]]] = {kind: rules.get(kind, []) for kind in kinds}
        self._stop_words: set[str] = nlp.Defaults.stop_words
        self.lemma = lru_cache(_REMEMBERED)(self._lemma)
        self.root = lru_cache(_REMEMBERED)(self._root)
        self._parses: dict[tuple[str, ...], Doc] = {}

    def parsed(self, sentences: Sequence[tuple[str, ...]]) -> list["Doc"]:
        """One tree for each run of words. They are shared, since every step of a check parses each claim."""
        from spacy.tokens import Doc

        # Replaced rather than emptied, as another thread may be reading it.
        known = self._parses = self._parses if len(self._parses) < _PARSES_KEPT else {}
        if new := [shown for shown in dict.fromkeys(sentences) if shown not in known]:
            docs = (
                Doc(self.nlp.vocab, words=list(shown), sent_starts=[at == 0 for at in range(len(shown))])
                for shown in new
            )
            known.update(zip(new, self.nlp.pipe(docs, disable=["ner"]), strict=True))
        return [known[shown] for shown in sentences]

    def _lemma(self, word: str, kind: str) -> str | None:
        """The dictionary form of a word, if it can be a noun, verb, adj or adv as asked."""
        word = fold(word)
        if word in self._irregular[kind]:
            return self._irregular[kind][word][0]
        known = self._lemmas[kind]
        bases = [word.removesuffix(old) + new for old, new in self._endings[kind] if word.endswith(old)]
        order = [word, *bases] if word.endswith("ss") or kind == "adj" else [*bases, word]
        return next((base for base in order if base in known and len(base) > 1), None)

    def is_inflected_verb(self, word: str) -> bool:
        return self.lemma(word.removeprefix("co-"), "verb") not in (None, word)

    def singular(self, noun: str) -> str:
        noun = fold(noun)
        if noun == "people":
            return "person"
        if not noun.endswith(("s", "men", "ren", "i", "a")) or noun.endswith(("ss", "us", "is", "series")):
            return noun
        return self.lemma(noun, "noun") or noun.removesuffix("s")

    def _root(self, word: str) -> str:
        """What the forms of a word share: wrote, written and writing have one root."""
        word = fold(word).removeprefix("co-")
        return stem(self._irregular["verb"].get(word, [word])[0])

    def roots(self, text: str) -> list[str]:
        return [self.root(word) for word in words(text)]

    def content(self, text: str) -> frozenset[str]:
        """The roots of the words that carry meaning."""
        skipped = grammar("empty") | grammar("plain_prepositions") | {"s", "co"}
        found = frozenset(self.root(word) for word in words(text) if word not in skipped)
        return found - grammar("auxiliaries")

    def is_common(self, word: str) -> bool:
        """Whether a word is in the dictionary, and so need not be a name."""
        return all(
            part in self._stop_words or any(self.lemma(part, kind) for kind in self._lemmas) or part == "co"
            for part in words(word)
        )

    def is_function_word(self, word: str) -> bool:
        return fold(word) in self._stop_words


@cache
def english_for(nlp: "Language") -> English:
    return English(nlp)
