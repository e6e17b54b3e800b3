"""The last stage of fitting: what to make of each word that a reading does not fully explain."""

from secondsource.agent.tables import weights
from secondsource.agent.tables.results import DIRECTIONS
from secondsource.agent.tables.terms import Term, after, word_before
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
        if _may_hide_a_gap(trial, term):
            fit.gaps.append(f"what “{term.text}” means")


def _is_an_unused_outcome(trial: Trial, term: Term) -> bool:
    """A word such as "refunded" picks out some rows, and the reading asks for no status."""
    lexicon = trial.lexicon
    if term.root not in lexicon.meanings.words["outcomes"] or lexicon.strength(term, trial.measure.name):
        return False
    return lexicon.statuses.isdisjoint(each.option.of for each in trial.fit.bound)


def _may_hide_a_gap(trial: Trial, term: Term) -> bool:
    return (
        _speaks_of_other_rows(trial, term)
        or _is_an_unused_ending(trial, term)
        or _names_an_unused_column(trial, term)
        or _may_be_what_is_counted(trial, term)
    )


def _speaks_of_other_rows(trial: Trial, term: Term) -> bool:
    """It points to a period or to other rows, and the reading has no such thing."""
    if term.cued("this_period", "this_year"):
        return not (trial.fit.date or trial.gains[term])
    if term.cued("other"):
        return not any(each.negated for each in trial.fit.bound)
    return term.cued("year_before", "period_before", "same_period")


def _is_an_unused_ending(trial: Trial, term: Term) -> bool:
    """A verb such as "closed", for which the reading has neither a date nor a status."""
    lexicon, date, endings = trial.lexicon, trial.fit.date, trial.lexicon.meanings.moments["end"]
    if not (term.is_verb and term.root in endings) or lexicon.strength(term, trial.measure.name):
        return False
    following = after(trial.sketch.sentence, term, ("the",)) if term in trial.sketch.sentence else None
    if following and (following.period or following.cued("this_period", "this_year", *DIRECTIONS)):
        # "We closed the year with ..." and "May finished below April".
        return False
    own = (each.option.of for each in trial.fit.bound if each.origin == "own")
    return not (date and date.name & endings) and lexicon.statuses.isdisjoint(own)


def _names_an_unused_column(trial: Trial, term: Term) -> bool:
    """A word with an everyday use, such as "list", is often in a column's name by chance."""
    lexicon = trial.lexicon
    if trial.gains[term] >= weights.WELL_EXPLAINED or term.cues or not (term.is_noun or term.is_verb):
        return False
    is_everyday = any(term.root in lexicon.meanings.words[each] for each in ("states", "events", "fillers"))
    return not is_everyday and lexicon.spells(term, lexicon.vocabulary)


def _may_be_what_is_counted(trial: Trial, term: Term) -> bool:
    """In "our guests number 30", a count of their bookings is the very slip to be caught."""
    lexicon, measure = trial.lexicon, trial.measure
    if measure.kind != "rows" or trial.sketch.unit != "" or trial.sketch.nouns:
        return False
    is_named = lexicon.coverage(trial.sketch.sentence, lexicon.row_words(measure.table))
    return not is_named and term.is_noun and lexicon.names_a_table(term.lower)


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
    return follows_the_count or term.tag == "VBD" or trial.leftovers.is_strange(term)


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
