"""The last stage of fitting: what to make of each word that a reading does not fully explain."""

from secondsource.agent.tables import weights
from secondsource.agent.tables.terms import Term, word_before
from secondsource.agent.tables.trial import Trial


def account(trial: Trial) -> None:
    fit = trial.fit
    for term, gain in trial.gains.items():
        if gain:
            if gain < weights.TABLE_OR_COLUMN and _is_an_unused_outcome(trial, term):
                if fit.date:
                    fit.guesses.append(f"what “{term.text}” means")
                else:
                    fit.doubts.append(f"what “{term.text}” means in the tables")
        elif _asks_for_another_amount(trial, term) or _is_what_they_did(trial, term):
            fit.doubts.append(f"what “{term.text}” means in the tables")
        elif not trial.leftovers.is_idle(term):
            _leave_over(trial, term)


def _is_an_unused_outcome(trial: Trial, term: Term) -> bool:
    """A word such as "refunded" picks out some rows, and the reading asks for no status."""
    lexicon = trial.lexicon
    if term.root not in lexicon.meanings.words["outcomes"] or lexicon.strength(term, trial.measure.name):
        return False
    options = (each.option for each in trial.fit.bound if each.option.of in lexicon.schema.columns)
    return not any(option.name & lexicon.meanings.headers["status"] for option in options)


def _asks_for_another_amount(trial: Trial, term: Term) -> bool:
    """The costliest is not the most common."""
    amounts = trial.lexicon.meanings.amounts
    return term.cued("compares") and any(term.root in amounts[kind] for kind in ("price", "time", "mass"))


def _is_what_they_did(trial: Trial, term: Term) -> bool:
    """In "five members left", the verb is the whole claim, and a count of all members does not use it."""
    lexicon, sketch, fit = trial.lexicon, trial.sketch, trial.fit
    counts_all = trial.measure.kind == "rows" and sketch.unit == "" and not (fit.date or fit.bound)
    is_a_deed = term.is_verb and term.root not in lexicon.meanings.words["states"] and term.pos != "AUX"
    if not (counts_all and is_a_deed and lexicon.layout.is_entity(trial.measure.table)):
        return False
    follows_the_count = bool(sketch.nouns) and sketch.nouns[-1].start < term.start
    return follows_the_count or trial.leftovers.is_strange(term)


def _leave_over(trial: Trial, term: Term) -> None:
    if not _may_name_the_measure(trial, term) and trial.leftovers.may_pass(term, trial.names):
        trial.fit.guesses.append(f"what “{term.text}” means")
        trial.fit.passed_over = True
    else:
        trial.fit.unexplained.append(term)
        trial.fit.score -= weights.UNEXPLAINED


def _may_name_the_measure(trial: Trial, term: Term) -> bool:
    """With nothing else to name what is ranked or shared out, the noun of "by margin" probably does."""
    sketch = trial.sketch
    is_unnamed = not trial.is_asked_for and sketch.unit is None and not sketch.is_a_fact
    return is_unnamed and term.is_noun and word_before(sketch.sentence, term) in ("of", "by")
