"""Where a brain's keys do not settle a statement, it neither ships if false nor is refuted if true."""

import pytest
from sample_brain import TODAY, explained, levels, local_checker

PAGES = {
    "people/Una Pryce": 'role: Buyer|company: "[[Marlpit]]"|joined: 2016-04-01|siblings: ["[[Emil Sato]]"]',
    "people/Emil Sato": 'role: Buyer|company: "[[Dunnock]]"|joined: 2018-09-01|departed: 2023-02-28',
    "people/Ola Brink": 'role: Welder|company: "[[Marlpit]]"|status: retired',
    "companies/Marlpit": "founded: 2004|location: Cork|staff: 40|turnover_keur: 800|depots: [Cork, Leeds]",
    "companies/Dunnock": "founded: 2011|location: Leeds|staff: 25|turnover_keur: 300|depots: [Leeds]",
    "machines/Brisk": "status: trial|keeper: Ivo Lenk|pastKeeper: Ada Wynn|priority: 1|revised: 2022-05-03"
    "|retiredOn: 2021-02-01|isIndoorOnly: false|maxLoad: 70|bannedFuels: [diesel]|exclusions: [insurance]"
    "|dependsOn: [Cobble]|clashesWith: [Dray]|rent: {weekly: 9, currency: GBP}|faults: {open: 3, closed: 14}",
    "machines/Cobble": "status: service|keeper: Ada Wynn|priority: 2|revised: 2024-08-09|isIndoorOnly: true"
    "|maxLoad: 20|bannedFuels: [diesel, petrol]|exclusions: [insurance, delivery]|using: [Tarnside]",
    "machines/Dray": "status: repair|keeper: Ivo Lenk|priority: 3|revised: 2020-01-20|dependsOn: [Cobble]",
}
# Each kind has a false statement and a true one.
KINDS = {
    "not since": ("Brisk has not been revised since 2020.", "Dray has not been revised since 2020."),
    "since": ("Brisk has been retired since 2019.", "Cobble has been revised since 2021."),
    "only the latest date": ("Cobble was not revised in 2022.", "Cobble was revised in 2022."),
    "a state is no event": ("Brisk was still retired in 2020.", "Brisk was already retired in 2023."),
    "a key's meaning": ("Brisk has insurance.", "Brisk has no insurance."),
    "out of": ("Cobble is out of service.", "Brisk is out of service."),
    "nothing asked": ("Marlpit is out of business.", "Marlpit is not out of business."),
    "respectively": (
        "Una Pryce and Emil Sato work at Marlpit and Marlpit respectively.",
        "Marlpit and Dunnock were founded in 2004 and 2011 respectively.",
    ),
    "pair by pair": (
        "Marlpit and Dunnock are in Leeds and Cork.",
        "Marlpit and Dunnock are in Cork and Leeds.",
    ),
    "together": ("Marlpit and Dunnock have 40 staff.", "Marlpit and Dunnock have 65 staff."),
    "the only, and other": ("Una Pryce is the only Buyer.", "All other machines depend on Cobble."),
    "a count's condition": ("Marlpit has two depots in Leeds.", "Marlpit has one depot in Cork."),
    "a key's qualifier": ("Brisk has a minimum load of 70.", "Brisk does not use diesel."),
    "a key's participle": ("Brisk's fuels include diesel.", "Brisk's fuel is not diesel."),
    "a nested part": ("Brisk has 14 faults.", "Brisk has 17 faults."),
    "the other end": ("Brisk has one dependent.", "Brisk has no dependents."),
    "either end": ("Cobble uses Tarnside.", "Cobble does not use Tarnside."),
    "a leaving date": ("Emil Sato works at Dunnock.", "Emil Sato no longer works at Dunnock."),
    "a leaving status": ("Ola Brink is a Welder.", "Ola Brink does not work at Marlpit."),
    "a unit": ("Marlpit has a turnover of 800 euros.", "Marlpit has a turnover of €800,000."),
    "a nested currency": ("Brisk's weekly rent is $9.", "Brisk's weekly rent is £9."),
    "a rank": ("Dray has the highest priority.", "Brisk has a higher priority than Dray."),
    "a mutual verb": ("Dray does not clash with Brisk.", "Dray clashes with Brisk."),
    "a mutual noun": ("Emil Sato has no siblings.", "Emil Sato is a sibling of Una Pryce."),
    "a near word": ("Cobble has no problems.", "Cobble has problems."),
    "a false flag": ("Brisk is indoor only.", "Brisk is not indoor only."),
    "a job's years": ("Una Pryce worked at Marlpit in 2012.", "Una Pryce worked at Marlpit in 2020."),
    "a past value": ("Brisk's keeper was never Ada Wynn.", "Ada Wynn was the keeper of Brisk."),
    "a past figure": ("Marlpit has had 40 staff since 2004.", "Marlpit had 12 staff."),
    "a past relation": ("Brisk never depended on Dray.", "Brisk depended on Dray."),
    "a noun within another": ("Dray has a guarantee.", "Dray has no guarantee."),
}


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    root = tmp_path_factory.mktemp("yard")
    for name, keys in PAGES.items():
        body = "Waiver of Guarantee." * name.endswith("Dray")
        (root / name).parent.mkdir(exist_ok=True)
        (root / f"{name}.md").write_text("\n".join(["---", *keys.split("|"), "---", body]), encoding="utf-8")
    with local_checker(root) as checker:
        yield lambda text: checker.check(text, today=TODAY)


@pytest.mark.large_model
@pytest.mark.parametrize(("false", "true"), KINDS.values(), ids=KINDS)
def test_the_false_one_does_not_ship_and_the_true_one_is_not_refuted(check, false, true):
    report = check(false)
    assert report.decision == "block", explained(report)
    report = check(true)
    assert max(levels(report)) <= 3, explained(report)


@pytest.mark.parametrize(
    "text",
    [
        "Una Pryce works at Marlpit.",
        "Brisk has a max load of 70.",
        "Brisk's weekly rent is £9.",
        "Brisk has 14 closed faults.",
        "Brisk clashes with Dray.",
        "Cobble does not depend on Brisk.",
        "Brisk has one dependency.",
        "Cobble was last revised in 2024.",
    ],
)
def test_what_the_keys_do_say_ships(check, text):
    report = check(text)
    assert report.claims and report.decision == "ship", explained(report)
