"""What a Markdown report carries beside its statements blocks no true one, and hides no claim."""

import pytest
from scripted_model import TODAY, Fact, scripted, supported

from secondsource import Checker

TRUE = "Tarn Mill has 6 ovens."
SOURCES = [{"name": "mill.md", "text": TRUE}]
METADATA = """---
title: "Q3: a review"
author:
  - name: Ann Lee
    email: ann@mill.test
  - Bo van Osk <bo@mill.test>
editors: [Cy Dee, Ida Roe and Jo Fenn]
date: March 1, 2026
lastmod: 2026-03-01T10:00:00+01:00
tags: [sales, machine learning, "Q3", 2026]
categories:
- finance
draft: false
reviewers_notes:
version: 1.2
license: CC BY 4.0
slug: 2026-q3
output:
  html_document:
    toc_depth: 3
---
"""


@pytest.fixture(scope="module")
def claims():
    with Checker(engine="local") as checker:
        yield lambda text: [each.text for each in checker.extract(text, today=TODAY, lang="en").claims]


@pytest.mark.parametrize(
    "text",
    [
        f"{METADATA}{TRUE}",
        f"\ufeff{METADATA}{TRUE}".replace("\n", "\r\n"),
        f"```markdown\n{METADATA}{TRUE}\n```",
        f"+++\ntitle = 'Q3 report'\ndate = 2026-03-01\ntags = [\n  'sales',\n]\n+++\n{TRUE}",
        "---\ndescription: >\n  Tarn Mill has\n  6 ovens.\n---\n",
        f"{TRUE}[^1]\n\n[^1]: https://mill.test/2026\n[^2]: <https://mill.test/b>",
        f"{TRUE}\n\n- https://mill.test/2026\n- www.mill.test/b\n\nSource: https://mill.test/c",
        f"{TRUE}\n\n| Mill | Source |\n|-|-|\n| Tarn | https://mill.test/1 |\n| Osk | [link](/osk) |",
        f'{TRUE}\n\n[a]: https://mill.test "Annual report 2025"\n[//]: # (Draft 3)\n[note]: <> (Ask Ann)',
        f"[![Build status](/ci/badge.svg)](/ci) ![License: MIT][mit]\n\n{TRUE}\n\n[mit]: /badge/mit.svg",
        f"1. [Ovens](#a)\n   - [North Wing](#b)\n\n## 1. Ovens {{#a1}}\n\n{TRUE}\n\n### 1.1 North Wing",
        "> [!NOTE] Tarn Mill\n> has 6 ovens.",
        f"- [Summary](#executive-summary)\n\n## Executive summary\n\n{TRUE}",
        f"[TOC]\n\n{{:toc}}\n\n<!-- Draft 3\n\nby Ann Lee -->\n\n{TRUE}\n\n\\newpage",
        f"{TRUE} ([Gazette](https://mill.test))",
        f"{TRUE} ([Osk Gazette](/a); [Annual report 2025](/b))",
        f"{TRUE}\nSource: [Osk Gazette](/a)",
        f"{TRUE} Source: https://mill.test",
        f"> [!NOTE]\n> {TRUE}",
        f"> [!warning]- Background\n> {TRUE}",
        f'!!! note "Background"\n    {TRUE}',
        f":::tip[Background]\n{TRUE}\n:::",
        f'::: {{.callout-note title="Background" collapse="true"}}\n{TRUE}\n:::',
    ],
)
def test_furniture_is_no_claim(claims, text):
    assert claims(text) == [TRUE.removesuffix(".")]


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        ("---\ntitle: Revenue doubled\n---", "Revenue doubled"),
        ("---\nsummary: Osk Mill has closed.\n---", "Osk Mill has closed"),
        ("---\nnet_revenue: 12M\n---", "Net revenue: 12M"),
        ("---\nfounder: Ann Lee\n---", "Founder: Ann Lee"),
        ("---\noutput: 4000\n---", "Output: 4000"),
        ("---\nweight: 12kg\n---", "Weight: 12kg"),
        ("---\nauthor:\n  staff: 40\n---", "Staff: 40"),
        ("---\ntags:\n- Osk has closed: sadly\n---", "Osk has closed"),
        ("---\nmills:\n- date: 1990-05-01\n---", "1990-05-01"),
        ("---\nauthor: Ann Lee, who founded Osk\n---", "founded Osk"),
        ("---\ntags: [mills, sales doubled]\n---", "Sales doubled"),
        ("---\ntags: [mills, $12M]\n---", "$12M"),
        ("---\ndate: 2026-03-01, when Osk closed\n---", "Osk closed"),
        ("---\n# Revenue doubled\nslug: q3\n---", "Revenue doubled"),
        ("---\nAuthor: Ann Lee\n\nOsk Mill has closed.\n\n---", "Author: Ann Lee"),
        ("---\nauthor: Ann Lee\n", "Author: Ann Lee"),
        ("It is shut. [Osk](/osk) Mill has closed.", "Osk Mill has closed"),
        ("It was founded by Dr. [Lee](/lee)", "Lee"),
        ("It is shut. [Osk has closed](/osk)", "Osk has closed"),
        ("It is shut. ([Osk Acquires Tarn](/osk))", "Osk Acquires Tarn"),
        ("It is shut. ([$12M](/osk))", "$12M"),
        ("- https://mill.test has closed", "has closed"),
        ("| Mill | Website |\n|-|-|\n| Tarn | https://mill.test |", "mill.test"),
        ("- [Revenue doubled](#results)\n\n## Results", "Revenue doubled"),
        ("- [Revenue doubled](#a)\n- [Revenue doubled](#a)", "Revenue doubled"),
        ("![Coverage 98%](/badge.svg)", "98%"),
        ("> [!NOTE] Revenue doubled\n> Read on.", "Revenue doubled"),
        ('!!! note "Revenue doubled"', "Revenue doubled"),
        ("!!! Revenue doubled", "Revenue doubled"),
        (":::note Revenue doubled\n:::", "Revenue doubled"),
        ("## 1 Death\n\n## 2 Injuries", "2 Injuries"),
        ("## 1. Summary\n\n## 12 Ovens", "12 Ovens"),
    ],
)
def test_no_claim_hides_in_it(claims, text, claimed):
    assert any(claimed in each for each in claims(text))


@pytest.mark.large_model
@pytest.mark.parametrize(("field", "decision"), [("", "ship"), ("revenue: 12M\n", "block")])
def test_a_report_with_metadata_is_judged_by_its_claims(field, decision):
    with Checker(sources=SOURCES, engine="local") as checker:
        report = checker.check(METADATA.replace("draft:", f"{field}draft:") + TRUE, today=TODAY)
    assert report.decision == decision
    assert {"Ann Lee", "March 1, 2026"} <= {each.text for each in report.set_aside}


def test_a_model_is_asked_about_a_field_with_its_key_and_not_about_metadata():
    text = f"---\ntitle: Q3 report\nauthor: Ann Lee\nrevenue: 12M\n---\n{TRUE}\n\n- https://mill.test\n"
    with scripted(sources=SOURCES) as rig:
        rig.model.teach([Fact(TRUE, reading=supported(TRUE))])
        report = rig.checker.check(text, today=TODAY)
        assert rig.model.extracted == ["Q3 report", "revenue: 12M", TRUE]
    assert {"Ann Lee", "https://mill.test"} <= {each.text for each in report.set_aside}
