"""Reading pages: the faults that other importers have had, then the rest of the format."""

from contextlib import ExitStack
from textwrap import fill

import pytest

from secondsource.graphstore import Brain
from secondsource.schemas.errors import InputError

FILLER = "The weather was mild that year. " * 10
FIRMS = {"companies/marlpit.md": "# Marlpit", "companies/dunnock-glass.md": "# Dunnock Glass"}


@pytest.fixture
def brain_of(tmp_path):
    """Writes {path: text or bytes} and opens the folder."""
    with ExitStack() as opened:

        def build(files):
            for path, content in files.items():
                (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / path).write_bytes(content if isinstance(content, bytes) else content.encode())
            return opened.enter_context(Brain(tmp_path))

        yield build


def page(frontmatter, body=""):
    return f"---\n{frontmatter}\n---\n{body}"


def triples(edges):
    return [(edge.source, edge.type, edge.target) for edge in edges]


def test_fault_1_a_link_to_a_company_is_a_mention_and_no_job(brain_of):
    brain = brain_of(
        FIRMS | {"people/una-pryce.md": "Her jugs are sold at [Marlpit](../companies/marlpit.md)."}
    )
    assert brain.backlinks("companies/marlpit") == ["people/una-pryce"]
    assert brain.edges("companies/marlpit") == []


def test_fault_2_a_relatives_role_makes_no_edge(brain_of):
    text = f"His uncle is a seed investor. {FILLER} He rents a shed from [Marlpit](companies/marlpit)."
    brain = brain_of(FIRMS | {"people/emil-sato.md": text})
    assert brain.edges("people/emil-sato") == []
    assert brain.backlinks("companies/marlpit") == ["people/emil-sato"]


def test_fault_3_a_job_does_not_leak_to_other_links(brain_of):
    body = f"Emil is an engineer at [Marlpit](companies/marlpit).\n\n{FILLER}\n\n"
    body += "- **2025-05-06** | Toured [[companies/dunnock-glass]]"
    brain = brain_of(FIRMS | {"people/emil.md": page("company: Marlpit", body)})
    assert triples(brain.edges("people/emil")) == [("people/emil", "works_at", "companies/marlpit")]
    job, _, tour = brain.read("people/emil").passages
    assert (job.text, job.links) == ("Emil is an engineer at Marlpit.", ((23, 30, "companies/marlpit"),))
    assert (tour.text, tour.links) == ("Toured Dunnock Glass", ((7, 20, "companies/dunnock-glass"),))


def test_fault_4_a_link_from_a_meeting_is_no_attendance(brain_of):
    meeting = {"meetings/2025-05-06-sync.md": "We shelved [[projects/red-loom]]. [[people/emil]] was away."}
    brain = brain_of(meeting | {"projects/red-loom.md": "", "people/emil.md": ""})
    assert brain.edges("people/emil") == brain.edges("meetings/2025-05-06-sync") == []


def test_fault_5_a_shared_word_is_no_match(brain_of):
    brain = brain_of({"people/Una Pryce.md": "", "people/Una Kovar.md": "", "funds/Ashlar Partners.md": ""})
    assert brain.resolve("Una").slugs == ()
    assert brain.resolve("Una").partial == ("people/una-kovar", "people/una-pryce")
    unknown = brain.resolve("Gorse Partners")
    assert unknown.slugs == unknown.partial == unknown.near == ()


def test_fault_6_aliases_resolve_and_may_be_ambiguous(brain_of):
    holder = page("aliases: [Winifred Oake]")
    assert brain_of({"people/win-oake.md": holder}).resolve("Winifred Oake").slugs == ("people/win-oake",)
    assert len(brain_of({"people/freda-oake.md": holder}).resolve("Winifred Oake").slugs) == 2


def test_fault_7_two_files_with_one_slug_are_both_kept(brain_of):
    twins = {"people/Emil Sato.md": "555 0100", "people/emil-sato.md": page("founded: [Marlpit]")}
    brain = brain_of(FIRMS | twins | {"notes/a.md": "[[people/emil-sato]]"})
    assert brain.resolve("Emil Sato").slugs == ("people/emil-sato", "people/emil-sato~2")
    assert brain.read("people/emil-sato~2").passages[0].text == "555 0100"
    assert triples(brain.edges("companies/marlpit")) == [("people/emil-sato", "founded", "companies/marlpit")]
    assert brain.backlinks("people/emil-sato") == ["notes/a"]
    assert {problem.path for problem in brain.problems} == set(twins)


def test_fault_8_chinese_names_keep_their_characters(brain_of):
    brain = brain_of({"people/陈小雨.md": "", "people/何青山.md": "昨天陈小雨来了。"})
    assert [entity.slug for entity in brain.entities("person")] == ["people/何青山", "people/陈小雨"]
    assert brain.mentions("people/陈小雨") == ["people/何青山"]


def test_fault_9_letters_without_a_decomposition_fold(brain_of):
    brain = brain_of({"people/bjorn-malek.md": "", "meetings/sync.md": page("attendees: [Bjørn Małek]")})
    assert triples(brain.edges("people/bjorn-malek")) == [("people/bjorn-malek", "attended", "meetings/sync")]


def test_fault_10_a_heading_that_only_starts_with_history_is_no_timeline(brain_of):
    brain = brain_of({"a.md": "We make panes.\n\n---\n\n## History of the tint\n\nFirst mixed in a barn."})
    assert [passage.kind for passage in brain.read("a").passages] == ["summary", "summary"]


def test_fault_11_titles_that_look_like_dates_or_numbers(brain_of):
    brain = brain_of({"a.md": "# 2024-11-05", "b.md": page("title: 0707")})
    assert [entity.title for entity in brain.entities("concept")] == ["2024-11-05", "0707"]


def test_fault_12_a_byte_order_mark_does_not_hide_the_title(brain_of):
    brain = brain_of({"companies/m1.md": b"\xef\xbb\xbf# Marlpit Pottery"})
    assert brain.entity("companies/m1").title == "Marlpit Pottery"


def test_fault_13_a_bare_wikilink_finds_another_folder_or_warns(brain_of):
    brain = brain_of({"journal/friday.md": "Rang [[Marlpit]].", "clients/Marlpit.md": ""})
    assert (brain.backlinks("clients/marlpit"), brain.problems) == (["journal/friday"], ())
    (warning,) = brain_of({"towns/Marlpit.md": ""}).problems
    assert (warning.path, warning.loses_data) == ("journal/friday.md", False)
    assert "clients/Marlpit.md, towns/Marlpit.md" in warning.message


def test_fault_14_link_paths_are_normalised_like_slugs(brain_of):
    link = "[[30 Clients/Dunnock Glass|DG]]"
    brain = brain_of({"30 Clients/Dunnock Glass.md": "", "a.md": page(f"client: {link}", link)})
    assert brain.backlinks("30-clients/dunnock-glass") == ["a"]
    assert triples(brain.edges("a")) == [("a", "client", "30-clients/dunnock-glass")]


def test_fault_15_plain_names_are_found_by_text(brain_of):
    notes = {"notes/a.md": "Una\nPryce founded Marlpit.", "notes/b.md": "Pryce met Una at the Marlpits."}
    brain = brain_of(FIRMS | notes | {"people/Una Pryce.md": ""})
    assert brain.mentions("people/una-pryce") == brain.mentions("companies/marlpit") == ["notes/a"]
    assert brain.search("PRYCE founded", 5) == ["notes/a"]


@pytest.mark.parametrize(
    "written",
    [
        "Dunnock Glass",
        "companies/dunnock-glass",
        "dunnock-glass.md",
        "[dunnock-glass]",
        '"[[Dunnock Glass]]"',
        "[[Dunnock Glass]]",
        "[[companies/dunnock-glass#Staff|the works]]",
        "[[[Dunnock Glass]]]",
        "\n  - [[Dunnock Glass]]",
        "[the works](../companies/dunnock-glass.md)",
        "{slug: companies/dunnock-glass}",
        "{title: Dunnock Glass}",
        '{team: Kilns, firm: "[[Dunnock Glass]]"}',
        "[{team: Kilns, firm: Dunnock Glass}]",
    ],
)
def test_every_way_to_name_a_page_makes_the_edge(brain_of, written):
    brain = brain_of(FIRMS | {"people/zoë.md": page(f"title: Zoë\nbuysFrom: {written}")})
    (edge,) = brain.edges("companies/dunnock-glass")
    assert triples([edge]) == [("people/zoe", "buys_from", "companies/dunnock-glass")]
    (fresh,) = brain.read("people/zoe").edges
    assert written.strip() in fresh.quote
    assert "buys_from" not in brain.entity("people/zoe").attributes


@pytest.mark.parametrize(
    "text",
    [
        page("buys from: [[Marlpit]], [[Dunnock Glass]]"),
        page("buys from: Marlpit, Dunnock Glass"),
        page("buys from: Marlpit and Dunnock Glass"),
        page("buys from: [“[[Marlpit]]”, ‘Dunnock Glass’]"),
        page("buys from:\n\xa0\xa0-\xa0Marlpit\n\xa0\xa0-\xa0Dunnock\xa0Glass"),
        "buys from:: [[Marlpit]],\n[[Dunnock\nGlass]]\nsells:: [[Nothing]] much",
        "buys from:: Marlpit, Dunnock\nGlass\nThe rest is prose.",
        page("buys from: Marlpit\nbuys from: Dunnock Glass"),
        page("buys from: [[[Marlpit]], [[Dunnock Glass]]]"),
        "- **Buys from**:: [[Marlpit]] and [[Dunnock Glass]]\n```\nbuys from:: [[Nobody]]\n```",
    ],
)
def test_every_way_to_list_pages_makes_the_edges(brain_of, text):
    brain = brain_of(FIRMS | {"a.md": text})
    assert [edge.target for edge in brain.edges("a")] == ["companies/marlpit", "companies/dunnock-glass"]
    assert len(brain.edges("companies/dunnock-glass")) == 1


def test_one_known_name_in_a_list_is_a_candidate(brain_of):
    brain = brain_of({"people/una.md": "# Una", "meetings/sync.md": "Attendees: Una and a stranger"})
    assert [edge.candidates for edge in brain.edges("people/una")] == [("people/una",)]


@pytest.mark.parametrize("width", range(21, 72, 5))
def test_wrapped_lines_declare_the_same(brain_of, width):
    lines = [
        "Attendees: [[Una Pryce]], [[Emil Sato|Emil the elder]] and [Win](people/win.md)",
        "- advises @effective[2022,2024-06) [[companies/dunnock-glass|the glass works]]",
        "- **2025-06-30** | Ended works_at [[Dunnock Glass]]",
    ]
    wrapped = (
        fill(
            line,
            width,
            subsequent_indent="  " * (line[0] == "-"),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in lines
    )
    people = {f"people/{name}.md": "# A page" for name in ("Una Pryce", "Emil Sato", "win")}
    brain = brain_of(FIRMS | people | {"meetings/a.md": "\n\n".join(wrapped)})
    assert [(edge.type, edge.until, edge.dangling) for edge in brain.edges("meetings/a")] == [
        *[("attended", "", False)] * 3,
        ("advises", "2024-06", False),
        ("works_at", "2025-06-30", False),
    ]
    assert brain.backlinks("people/emil-sato") == ["meetings/a"]


def test_an_object_gives_role_dates_details_and_a_quote(brain_of):
    entry = (
        "  - name: Marlpit\r\n    as: Glazier\r\n    from: March 2021\r\n    to: present\r\n    site: East"
    )
    jobs = f"---\r\ncompany:\r\n{entry}\r\n  - {{title: Buyer, org: Dunnock Glass, until: 2020}}\r\n---\r\n"
    brain = brain_of(FIRMS | {"people/una.md": jobs})
    job, earlier = brain.read("people/una").edges
    assert (job.role, job.since, job.until, job.details) == ("Glazier", "2021-03", "", {"site": "East"})
    assert (job.line, job.quote) == (3, entry)
    assert (earlier.target, earlier.role, earlier.until) == ("companies/dunnock-glass", "Buyer", "2020")


def test_values_that_name_no_one_page_dangle(brain_of):
    backers = page('investors: [Una, Stranger, Twin, "[[Una]] (declined)", Marlpit]')
    twin = page("title: Twin")
    brain = brain_of(
        {"companies/marlpit.md": backers, "people/una.md": "", "people/a.md": twin, "people/b.md": twin}
    )
    assert [(edge.source, edge.dangling, edge.candidates) for edge in brain.edges("companies/marlpit")] == [
        ("people/una", False, ()),
        ("Stranger", True, ()),
        ("Twin", True, ("people/a", "people/b")),
        ("Una (declined)", True, ("people/una",)),
    ]
    assert [edge.source for edge in brain.edges("people/a")] == ["Twin"]


def test_a_value_that_may_be_the_pages_own_name(brain_of):
    files = {"projects/atlas.md": page("name: Atlas\ndata: Atlas"), "sets/atlas.md": "", "sets/tides.md": ""}
    brain = brain_of(files | {"projects/reef.md": page("data: Tides")})
    (edge,) = brain.edges("projects/atlas")
    assert (edge.type, edge.dangling, edge.candidates) == ("data", True, ("sets/atlas",))


def test_a_built_in_key_settles_a_shared_name_by_folder(brain_of):
    brain = brain_of(FIRMS | {"towns/marlpit.md": "", "people/una.md": page("company: Marlpit")})
    assert [edge.target for edge in brain.edges("people/una")] == ["companies/marlpit"]


def test_attributes(brain_of):
    keys = "name: Marlpit\nHead Office: Åre\nfounded: 2021\ndate: 2024-02-03\ntags: glass, Una"
    keys += "\nmotto: Mind: it breaks\nvisibility: private\nempty:"
    keys += "\nsize: {staff: 012, openPlan: yes}\nprizes: [{name: Gold Pane, year: 2020}]"
    brain = brain_of({"companies/marlpit.md": page(keys), "daily/2024-02-03.md": "", "people/una.md": ""})
    assert brain.entity("companies/marlpit").attributes == {
        "name": ("Marlpit",),
        "head_office": ("Åre",),
        "founded": ("2021",),
        "date": ("2024-02-03",),
        "tags": ("glass", "Una"),
        "motto": ("Mind: it breaks",),
        "size_staff": ("012",),
        "size_open_plan": ("yes",),
        "prizes": ("Gold Pane",),
    }
    assert brain.vocabulary.relations == brain.problems == ()


def test_a_key_that_seldom_names_a_page_is_an_attribute_too(brain_of):
    people = {f"people/{n}.md": page(f"town: {town}") for n, town in enumerate(["Graz", "Cork", "Turin"])}
    brain = brain_of(people | {"places/graz.md": ""})
    assert brain.entity("people/0").attributes == {"town": ("Graz",)}
    assert [edge.dangling for n in range(3) for edge in brain.edges(f"people/{n}")] == [False, True, True]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("Labs/a.md", "", "lab"),
        ("20 Case Studies/old/a.md", "", "case study"),
        ("archive/People/a.md", "", "person"),
        ("a.md", "", "concept"),
        ("people/a.md", page("type: Robot"), "robot"),
    ],
)
def test_types(brain_of, path, text, expected):
    assert brain_of({path: text}).vocabulary.types == {expected: 1}


def test_trust_and_dates(brain_of):
    stub = page("provenance: auto-extracted\nstatus: unverified")
    dated = page("date: 2020-01-01\nquarantine: false")
    files = {
        "a.md": stub,
        "b.md": page("content_flag: {reason: odd}"),
        "Templates/t.md": page("date: {{date}}"),
    }
    brain = brain_of(files | {"meetings/2024-05-06.md": dated, "notes/2024-05-06.md": dated})
    assert [brain.entity(slug).trusted for slug in ("a", "b", "templates/t", "notes/2024-05-06")] == [
        0,
        0,
        0,
        1,
    ]
    assert brain.entity("meetings/2024-05-06").date == "2024-05-06"
    assert brain.entity("notes/2024-05-06").date == "2020-01-01"


def test_attendee_lines_and_lists(brain_of):
    body = "**Attendees:** [[Una]], [[Emil]]\n\n## Attendees\n- [[Una]]\n- [[Win]]\n\nApologies:\n- [[Bo]]\n"
    people = {f"people/{name}.md": "" for name in ("una", "emil", "win", "bo")}
    brain = brain_of(people | {"meetings/sync.md": body + "## Actions\n- [[Bo]]"})
    assert [edge.source for edge in brain.edges("meetings/sync")] == [
        "people/una",
        "people/emil",
        "people/win",
    ]


def test_typed_lines_and_entries_that_end_a_role(brain_of):
    body = (
        "- advises @effective[2022,2024-06) [[companies/dunnock-glass]]\n- visited [[Marlpit]]\n"
        "- **2025-06-30** | me — Ended works_at [[companies/marlpit]]\n"
        "- **2021-02-01** | me — Started works_at [[companies/marlpit]]\n"
        "- **2025-09-01** | Started works_at [[Marlpit]]\n- **2025-09-02** | Started using [[Marlpit]]\n"
    )
    brain = brain_of(FIRMS | {"people/una.md": page("company: {name: Marlpit, role: Buyer}", body)})
    assert [(edge.type, edge.role, edge.since, edge.until) for edge in brain.edges("people/una")] == [
        ("works_at", "Buyer", "2021-02-01", "2025-06-30"),
        ("advises", "", "2022", "2024-06"),
        ("works_at", "", "2025-09-01", ""),
    ]


BODY = """\
# Una

She **blows** glass for
[the *works*](../companies/marlpit.md) `[[code]]` [Source: call, 2024-01-02]. <!-- [[Dunnock Glass]] -->

```
Hidden [[Dunnock Glass]].
```
## Orders
| Firm | Panes |
|---|---|
| [[Marlpit|M]] | ~~3~~ 4 |

<!--- gbrain:facts:begin -->
| # | claim | valid_from | valid_until |
|---|---|---|---|
| 1 | ~~Has 2 \\| 3 ovens~~ | 2023-01-08 | 2024-02 |
| 2 | short |
<!--- gbrain:facts:end -->
<!--- gbrain:takes:begin -->
| # | claim | who | since |
|---|---|---|---|
| 1 | Will expand | brain | 2024-03 -> 2025 |
<!--- gbrain:takes:end -->
<!-- timeline -->
- **2024-04-02** | call (a - b) — Moved - twice
  to a barn.
**2024-02-30** - Impossible
- **2024-05-01** | Referenced in [Sync](../meetings/sync.md) -- note
### 2024-06-01 — Fair
Sold out to companies/marlpit.
"""


def test_passages(brain_of):
    brain = brain_of(FIRMS | {"people/una.md": page("type: person", BODY)})
    passages = brain.read("people/una").passages
    assert [(p.kind, p.text, p.date, p.until, p.superseded) for p in passages] == [
        ("summary", "She blows glass for the works.", "2024-01-02", "", False),
        ("summary", "Firm: M; Panes: 4", "", "", False),
        ("fact", "Has 2 | 3 ovens", "2023-01-08", "2024-02", True),
        ("take", "Will expand", "2024-03", "2025", False),
        ("timeline", "Moved - twice to a barn.", "2024-04-02", "", False),
        ("timeline", "Impossible", "", "", False),
        ("backlink", "Referenced in Sync -- note", "2024-05-01", "", False),
        ("timeline", "Fair", "2024-06-01", "", False),
        ("timeline", "Sold out to Marlpit.", "2024-06-01", "", False),
    ]
    assert [p.text[start:end] for p in passages for start, end, _ in p.links] == ["the works", "M", "Marlpit"]
    assert [p.heading for p in passages[:5]] == ["", "Orders", "Orders", "Orders", ""]
    assert (passages[0].line, passages[0].quote) == (6, "\n".join(BODY.split("\n")[2:4]))
    assert brain.mentions("companies/dunnock-glass") == []
    assert [problem.text for problem in brain.problems] == ["| 2 | short |"]


def test_names(brain_of):
    brain = brain_of(FIRMS | {"C++.md": "", "lang/c.md": "", "people/Zoë D’Arcy.md": ""})
    found = brain.lookup(["zoe d'arcy", "companies/marlpit", "C", "Dunnock", "Marlpet", "", "/"])
    assert [r.slugs for r in found.values()][:2] == [("people/zoe-darcy",), ("companies/marlpit",)]
    assert brain.resolve("C++").slugs == ("c",)
    assert found["Dunnock"].partial == ("companies/dunnock-glass",)
    assert found["Marlpet"].near == found["Marlpet"].slugs == found[""].slugs == found["/"].slugs == ()
    assert brain.resolve("Marlpet").near == ("companies/marlpit",)


def test_neighbourhood(brain_of):
    brain = brain_of({f"{a}.md": page(f"next: [{b}, nowhere]") for a, b in ["ab", "bc", "cd", "da"]})
    assert set(brain.neighbourhood(["a"], 1).edges()) == {("a", "b"), ("d", "a"), ("a", "nowhere")}
    graph = brain.neighbourhood(["a"], 2)
    assert (graph.number_of_edges(), graph["b"]["c"][0]["edge"].page) == (7, "b")


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "\n".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]" for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (page("title: Bad\nfounded: [Marlpit"), "broken YAML near line 3"),
        (page("- a list"), "not a set of keys"),
        (page(ALIAS_BOMB), "aliases whose text is over the limit of 200,000 characters"),
        (page("a: &a [*a]"), "unknown YAML alias"),
        (page("a: " + "[" * 50 + "]" * 50), "20 levels of nesting"),
        (page("a: " + "[" * 100_000), "nest"),
        (page("a: \x01"), "does not allow"),
        ("---\nfounded: [Marlpit]\n", "never ends"),
        (page("slug: people/other"), "declares the slug"),
        (b"\x00\x01\x02\xff", "not a text file"),
        (b"x" * 5_000_001, "over the limit of 5 MB"),
    ],
    ids=lambda value: value if len(value) < 24 and value[0] != "-" and isinstance(value, str) else "",
)
def test_a_bad_page_is_reported_and_stops_nothing(brain_of, content, cause):
    brain = brain_of(FIRMS | {"people/bad.md": content})
    (problem,) = brain.problems
    assert problem.message.startswith("people/bad.md ") and cause in problem.message
    assert (problem.slug, problem.type, problem.loses_data) == ("people/bad", "person", True)
    assert problem.text == (content if isinstance(content, str) else "")
    assert brain.vocabulary.types["company"] == 2
    with pytest.raises(InputError, match="people/bad"):
        brain.read("people/bad")


def test_what_is_no_page(brain_of, tmp_path):
    (tmp_path / "link.md").symlink_to("a.md")
    skipped = [
        ".obsidian/a.md",
        "x.raw/a.md",
        "node_modules/a.md",
        "README.md",
        "sub/.git",
        "sub/a.md",
        "a.txt",
    ]
    brain = brain_of(dict.fromkeys(skipped, "") | {"a.md": "", "b.mdx": "", "log.md": page("type: concept")})
    assert [entity.slug for entity in brain.entities("concept")] == ["a", "b", "log"]
    assert brain.vocabulary.types == {"concept": 3}
    assert [(problem.path, problem.loses_data) for problem in brain.problems] == [("link.md", False)]


@pytest.mark.parametrize(
    ("link", "target", "loses_data"),
    [
        ("people/up", "..", False),
        ("people/far-up", "../..", False),
        ("people/self.md", "self.md", False),
        ("staff", "people", False),
        ("staff", "../elsewhere", True),
        ("people/bo.md", "../../elsewhere/bo.md", True),
        ("people/bo.md", "../.annex/bo.md", True),
    ],
)
def test_a_symbolic_link_is_reported_and_not_followed(tmp_path, link, target, loses_data):
    for path in ("brain/people/una.md", "elsewhere/bo.md"):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text("A page.")
    with Brain(tmp_path / "brain") as brain:
        (tmp_path / "brain" / link).symlink_to(target)
        assert brain.refresh()
        assert [(problem.path, problem.loses_data) for problem in brain.problems] == [(link, loses_data)]
        assert brain.vocabulary.types == {"person": 1}


def test_folders_that_go_too_deep_are_reported(brain_of):
    (problem,) = brain_of({"d/" * 100 + "a.md": "Read.", "d/" * 101 + "b.md": "Not read."}).problems
    assert problem.loses_data and "100 levels of folders" in problem.message


def test_a_missing_or_empty_folder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="Cannot open the brain"):
        Brain(tmp_path / "absent")
    with pytest.raises(InputError, match="has no pages"):
        Brain(tmp_path)


@pytest.mark.parametrize(
    ("body", "read"),
    [
        ("It has <del>3</del> 4 ovens.", ("It has 4 ovens.", False)),
        ("<s>It has 3 ovens.</s>", ("It has 3 ovens.", True)),
        ("2019. It opened.", ("2019. It opened.", False)),
    ],
)
def test_markdown_is_read_as_in_any_other_text(brain_of, body, read):
    [passage] = brain_of({"marlpit.md": body}).read("marlpit").passages
    assert (passage.text, passage.superseded) == read
