import pytest

from secondsource.agent.engines.local.extraction.asides import aside_reason, is_colour, is_hedged
from secondsource.tools.models.pipeline import load_pipeline

FACTS = """
Juniors are more likely than seniors to renew.
It is profitable.
The museum has no lift.
The tour is free.
Dogs are allowed.
Every room has a balcony.
Sales have improved.
Margins improve every quarter.
The hotel has a great pool.
It is a lovely hotel with a pool.
There is a good bakery next door.
You can rent bikes at the desk.
Guests may bring dogs.
Guests must show a passport.
The app helps you track expenses.
Most of the customers who cancel their subscription do so within a week of signing the contract.
The company is worth 5.
Acme is the best performer.
Acme may have bought Zeta.
Acme expects revenue of 5.
Acme plans to open a factory.
I think Acme was founded in 2020.
I believe the museum is closed.
We recommend Acme, which was founded by Maria.
We expect growth because Acme signed a contract.
Note that the tour is free.
Did you know that Acme bought Zeta?
Visit the museum, which opened in 2020.
Climb the 5 steps.
Book by 2020.
Ask Maria, the founder of Acme.
Thanks to Maria, the deal closed.
Thanks for leading the round in 2020.
The shop will close in 2020.
He would walk to work.
She said "we will never sell the company".
Revenue: 5
CEO: Maria
Founded in 2020
Maria Lopez, founder of Acme
Acme backs Zeta
No lift
Subject: Acme bought Zeta
The museum has no lift:
There is no cure, but some common treatments include:
This report was written by Maria.
Time is billed by the hour.
Nobody lives there.
He is a convicted fraudster.
The bridge is unsafe.
The water is safe to drink.
The round was led by Acme.
We passed on the deal.
We own the building.
We prefer Acme, our largest supplier.
The shares are worth less than the debt.
There are several cafes along the harbour that stay open late on weekends and serve fresh fish.
Some rooms have a balcony that looks over the river and the old part of the town.
Take the free shuttle from the station.
Run by volunteers.
Acme Acquires Zeta
We love that the hotel has a pool.
Why did Maria leave Acme in 2020?
Acme should benefit from its acquisition of Zeta.
Here is the office where Maria founded Acme.
"""
ASIDES = [
    ("That is a great question.", "opinion"),
    ("The view is worth the climb.", "opinion"),
    ("Bring a coat.", "opinion"),
    ("You should visit early.", "opinion"),
    ("I hope this helps.", "opinion"),
    ("We recommend waiting.", "opinion"),
    ("I would wait.", "opinion"),
    ("Acme deserves attention.", "opinion"),
    ("Patience conquers all.", "opinion"),
    ("Prices will probably rise.", "forecast"),
    ("Revenue will reach 5 in 2020.", "forecast"),
    ("We expect a slow winter.", "forecast"),
    ("Demand is likely to fall.", "forecast"),
    ("Hello Maria,", "rhetoric"),
    ("Kind regards", "rhetoric"),
    ("Why does it matter?", "rhetoric"),
    ("Here are the main points:", "rhetoric"),
    ("Market overview", "rhetoric"),
    ("How it works", "rhetoric"),
    ("To: Maria", "rhetoric"),
    ("...", "rhetoric"),
]


def parse(text):
    return list(load_pipeline()(text))


@pytest.mark.parametrize("text", FACTS.strip().splitlines())
def test_a_fact_is_never_set_aside(text):
    assert aside_reason(parse(text)) is None


@pytest.mark.parametrize(("text", "reason"), ASIDES)
def test_an_aside_gets_its_reason(text, reason):
    assert aside_reason(parse(text)) == reason


def test_a_noun_phrase_is_a_feature_in_a_list_and_a_label_elsewhere():
    tokens = parse("Roof terrace")
    assert aside_reason(tokens, listed=True) is None
    assert aside_reason(tokens) == "rhetoric"


def test_only_the_given_tokens_count():
    tokens = parse("Visit the museum, which opened in 2020.")
    assert aside_reason(tokens[:3]) == "opinion"
    assert aside_reason(tokens[4:]) is None


def test_a_joined_verb_is_not_a_command():
    assert aside_reason(parse("They own the shop and run the cafe.")[5:]) is None


@pytest.mark.parametrize(
    ("text", "hedged"),
    [
        ("Acme reportedly bought Zeta.", True),
        ("She may have left.", True),
        ("According to Maria, it is profitable.", True),
        ("It has an estimated 5 users.", True),
        ("It opened in May.", False),
        ("Guests may bring dogs.", False),
        ("She appeared in the film.", False),
        ("Smokers are more likely to quit.", False),
    ],
)
def test_hedges(text, hedged):
    assert is_hedged(parse(text)) is hedged


@pytest.mark.parametrize(
    ("text", "colour"),
    [
        ("The cafe is cosy.", True),
        ("The rooms have a charming atmosphere.", True),
        ("The cosy cafe has a fireplace.", False),
        ("The cafe is cosy and cheap.", False),
        ("The cafe is empty.", False),
        ("The cosy cafe closed.", False),
        ("It is the best cafe.", False),
        ("The 5 rooms are lovely.", False),
        ("There is a lovely garden.", False),
        ("Lovely pool", False),
        ("Sales were strong.", False),
    ],
)
def test_colour_is_taste_and_nothing_more(text, colour):
    assert is_colour(parse(text)) is colour
