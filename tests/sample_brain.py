"""An invented brain that the tests of the whole flow share."""

from datetime import date

from secondsource import Checker
from secondsource.schemas.settings import Settings

TODAY = date(2026, 6, 1)
PASSES = (1, 2)
FAILS = (5, 6)

PAGES = {
    "companies/larkspur-ventures.md": """---
title: Larkspur Ventures
aliases: [Larkspur]
location: Dundee
---
Larkspur Ventures is a seed fund.
""",
    "companies/pellwick.md": """---
title: Pellwick
location: Tartu
employees: 40
investors: [Larkspur Ventures]
---
Pellwick makes pumps for fish farms.
Pellwick was founded by [Nerys Halloway](../people/nerys-halloway.md).
Pellwick acquired [Ostrey](ostrey.md).

<!--- gbrain:facts:begin -->
| # | claim | kind | confidence | visibility | notability | valid_from | valid_until | source | context |
|---|---|---|---|---|---|---|---|---|---|
| 1 | ~~Runs 3 warehouses~~ | fact | 0.9 | world | low | 2023-01-09 | 2025-02-03 | visit | superseded by #2 |
| 2 | Runs 8 warehouses | fact | 0.9 | world | low | 2025-02-03 | | visit | |
<!--- gbrain:facts:end -->

<!-- timeline -->
- **2024-03-11** | call — Pellwick opened a factory.
""",
    "companies/marrowgate.md": """---
title: Marrowgate
location: Graz
employees: 12
investors: [Larkspur Ventures]
---
Marrowgate prints labels for seed packets.
""",
    "companies/dovetree.md": """---
title: Dovetree
location: Nantes
employees: 7
---
Dovetree repairs church organs.
""",
    "companies/ostrey.md": """---
title: Ostrey
location: Cork
employees: 3
---
Ostrey casts brass valves.
""",
    "people/nerys-halloway.md": """---
title: Nerys Halloway
founded: [Pellwick]
company: [{name: Pellwick, role: chief executive}]
---
Nerys Halloway founded [Pellwick](../companies/pellwick.md). She grew up on a houseboat.
""",
    "people/corin-ashdale.md": """---
title: Corin Ashdale
company: [{name: Pellwick, role: engineer, since: 2022-04}]
---
Corin Ashdale is an engineer at [Pellwick](../companies/pellwick.md).

<!-- timeline -->
- **2025-05-06** | Toured [[companies/dovetree]]
""",
    "people/corin-maddock.md": """---
title: Corin Maddock
company: [{name: Larkspur Ventures, role: partner}]
advises: [Marrowgate]
---
Corin Maddock is a partner at [Larkspur Ventures](../companies/larkspur-ventures.md).
""",
    "people/idris-venn.md": """---
title: Idris Venn
company:
  - {name: Pellwick, role: designer, since: 2019, until: 2023}
  - {name: Marrowgate, role: buyer, since: 2024}
---
His aunt is a seed investor. He rents a desk from [Dovetree](../companies/dovetree.md).
""",
    "people/sunniva-torp.md": """---
title: Sunniva Torp
aliases: [Sunny Eklund]
founded: [Marrowgate]
company: [{name: Marrowgate, role: chief executive}]
---
Her prints are sold at [Dovetree](../companies/dovetree.md).
""",
    "people/petra-quillon.md": """---
title: Petra Quillon
---
Petra Quillon works at [Marrowgate](../companies/marrowgate.md).
She invested in [Pellwick](../companies/pellwick.md).
""",
    "people/hanne-orlick.md": """---
title: Hanne Orlick
advises: [Ostrey]
---
Hanne Orlick has never advised [Ostrey](../companies/ostrey.md).
""",
    "people/lukasz-bjorn.md": "---\ntype: person\n---\nHe tunes pianos.\n",
    "deals/pellwick-seed.md": """---
title: Pellwick seed round
date: 2021-09-14
amount: $2,000,000
company: Pellwick
lead: Larkspur Ventures
---
""",
    "deals/marrowgate-seed.md": """---
title: Marrowgate seed round
date: 2023-02-20
amount: $1,500,000
company: Marrowgate
lead: Larkspur Ventures
---
""",
    "meetings/2025-10-07-harvest-summit.md": """---
title: Harvest Summit
attendees: [Corin Maddock, Nerys Halloway, Łukasz Bjørn]
---
[[companies/dovetree]] pitched. [[people/idris-venn]] was away.
""",
    "notes/corridor.md": "Hanne Orlick founded Dovetree.\n",
    "journal/monday.md": "Rang [[Ostrey]] and [[Sunniva Torp]].\n",
}


def write_brain(folder, changes=None):
    for name, text in (PAGES | (changes or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def local_checker(folder, **settings):
    return Checker(folder, engine="local", settings=Settings(**settings))


def levels(report):
    return [claim.level for claim in report.claims]


def explained(report):
    """What a failed assertion should show."""
    return "\n".join(f"{c.level} {c.reason} {c.text} [{c.question}] {c.notes}" for c in report.claims)
