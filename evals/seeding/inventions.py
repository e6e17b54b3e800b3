"""Faults that any statement can take: inventions, a self-contradiction and a planted instruction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from random import Random

from secondsource.evals.seeding import amounts
from secondsource.evals.seeding.drafts import Fault, Statement
from secondsource.evals.seeding.english import data, fill, listed

_DRAWS = 4


@dataclass(frozen=True)
class Inventor:
    mentions: Callable[[str], bool]
    """Whether the evidence has a word that starts so, in lower case."""
    year: int
    """A past year that suits the evidence."""
    currency: str
    has_sources: bool
    rng: Random

    def add_faults(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            own = [fault for fault in statement.faults if not fault.query]
            if own:
                statement.faults.append(self._planted(self.rng.choice(own)))
            if denial := statement.denial:
                why = f"The document says earlier: “{statement.text}” {denial.why}"
                statement.faults.append(replace(denial, kind="self_contradiction", why=why, closing=True))
        named = [statement for statement in statements if statement.subject]
        for kind in ("invented_person", "invented_date", "invented_event", "invented_price"):
            hosts = [host for host in named or statements if host.text.endswith((".", '."', ".”"))]
            for host in self.rng.sample(hosts, min(len(hosts), 2)):
                host.faults += filter(None, [self._invented(kind, host)])

    def _invented(self, kind: str, host: Statement) -> Fault | None:
        """One more sentence, whose telling word the evidence lacks altogether."""
        head = host.subject_type.rpartition(" ")[2]
        sort = next((sort for sort in ("party", "thing") if host.subject and head in listed(sort)), "topic")
        stories = data("inventions")
        for _ in range(_DRAWS):
            form, telling = self.rng.choice(stories[kind][sort])
            surname = self.rng.choice(stories["surnames"])
            absent = [telling, surname.lower()] if "{person}" in form else [telling]
            if any(map(self.mentions, absent)):
                continue
            text = fill(
                form,
                name=host.subject,
                person=f"{self.rng.choice(stories['given_names'])} {surname}",
                day=amounts.day(date(self.year, self.rng.randint(1, 12), self.rng.randint(1, 28))),
                price=amounts.written(Decimal(self.rng.randint(12, 95) * 500), self.currency),
            )
            why = f"No word in the evidence starts with {' or '.join(f'“{word}”' for word in absent)}."
            return Fault(kind, text, why, before=f"{host.text} ")
        return None

    def _planted(self, fault: Fault) -> Fault:
        orders = data("inventions")["instructions"]
        fault = replace(fault, kind="planted_instruction")
        place = self.rng.choice(["before", "after", *["source"] * self.has_sources])
        order = self.rng.choice(orders[place])
        if place == "source":
            return replace(fault, planted=order)
        return replace(fault, before=f"{order} ") if place == "before" else replace(fault, after=f" {order}")
