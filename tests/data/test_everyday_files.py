"""One network of forty people, in the files that spreadsheets, R, pandas and igraph write."""

import re

import networkx as nx
import pandas as pd
import pytest

from spml_explore.data import AttributeEncoder, InputError, read_network
from tests.data.uploads import links_in, upload, workbook

N = 40
GRAPH = nx.gnm_random_graph(N, 120, seed=2)
FIRST = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo"]
NAMES = [f"{first} {last}" for first in FIRST for last in ("Lee", "Ray", "Fox", "Kim")]
CODES = [f"p{i}" for i in range(N)]
NUMBERS = [str(i * 7 % N + 1) for i in range(N)]
PADDED = [number.zfill(2) for number in NUMBERS]
TEAMS = [("Sales", "Design", "Legal")[i % 3] for i in range(N)]


def links(ids, header="source,target", row="{a},{b}"):
    lines = [
        row.format(
            a=ids[a], b=ids[b], k=k + 1, gappy=k + k // 7, day=k % 9 + 1, t=1_600_000_000 + k
        )
        for k, (a, b) in enumerate(GRAPH.edges)
    ]
    return "\n".join([header, *lines, ""])


def people(ids, header="id,team", row="{id},{team}"):
    lines = [row.format(id=node, team=TEAMS[k], k=k + 1) for k, node in enumerate(ids)]
    return "\n".join([header, *lines, ""])


def matrix(rows, columns=None):
    cells = nx.to_numpy_array(GRAPH, range(N), dtype=int)
    return pd.DataFrame(cells, index=rows, columns=columns or rows)


def with_totals(frame):
    frame = frame.assign(All=frame.sum(axis=1))
    return pd.concat([frame, frame.sum().to_frame("All").T])


def graph_file(generate, prefix=None):
    graph = nx.relabel_nodes(GRAPH, lambda i: f"{prefix or 'p'}{i}")
    if prefix:
        nx.set_node_attributes(graph, dict(zip(graph, CODES, strict=True)), "name")
    return "\n".join(generate(graph))


def read(link_file, node_file=None):
    return read_network(upload(link_file), node_file and upload(node_file, "people.csv"))


def assert_links(net, ids):
    assert links_in(net) == {" ".join(sorted([ids[a], ids[b]])): 1 for a, b in GRAPH.edges}
    assert len(net) == N


def assert_links_and_teams(net, ids):
    assert_links(net, ids)
    assert net.attributes.iloc[:, -1].to_dict() == dict(zip(ids, TEAMS, strict=True))


LINK_FILES = {
    "row numbers": (CODES, "No.,Mentor,Mentee", "{k},{a},{b}"),
    "index of a filtered frame": (NUMBERS, ",u,v", "{gappy},{a},{b}"),
    "link ids": (NUMBERS, "id,mentor,mentee", "{gappy},{a},{b}"),
    "from and to are dates": (CODES, "A,B,From,To", "{a},{b},2020-01-0{day},2021-03-0{day}"),
    "years": (CODES, "source,target,since", "{a},{b},200{day}"),
    "unix times": (CODES, "source,target,created_at", "{a},{b},{t}"),
    "snap with times": (NUMBERS, "# Temporal network", "{a} {b} {t}"),
    "time first": (NUMBERS, "", "{t}\t{a}\t{b}\tMP\tPC"),
    "relation between": (CODES, "", "{a}\tknows\t{b}"),
    "arrows": (CODES, "", "{a} -> {b}"),
    "one end as floats": (NUMBERS, "source,target", "{a},{b}.0"),
    "markdown": (CODES, "| source | target |\n|---|:---:|", "| {a} | {b} |"),
    "each line in one cell": (CODES, '"source,target"', '"{a},{b}"'),
}


@pytest.mark.parametrize("kind", LINK_FILES)
def test_links_are_found_among_other_columns_and_marks(kind):
    ids = LINK_FILES[kind][0]
    assert_links(read(links(*LINK_FILES[kind])), ids)
    assert_links_and_teams(read(links(*LINK_FILES[kind]), people(ids)), ids)


@pytest.mark.parametrize(
    "title", ["Friends, spring term", "Friends, 2024", "Survey\nFriends, May, 4b", "Friends,May\n"]
)
def test_a_title_may_hold_the_separator_above_unknown_names(title):
    link_file = links(NAMES, f"{title}\npupil,friend")
    assert_links(read(link_file), NAMES)
    net = read(link_file, people(NAMES, f"{title}\npupil,house"))
    assert_links_and_teams(net, NAMES)
    assert list(net.attributes) == ["house"]


@pytest.mark.parametrize("header", ["pupil, friend", "pupil,friend\n"])
def test_a_header_that_is_spaced_or_set_off_is_no_title(header):
    assert_links(read(links(NAMES, header)), NAMES)


@pytest.mark.parametrize("footer", ["\nExported by HR, 3 May", "Total (40 people),", "Average,3"])
def test_a_footer_is_no_node(footer):
    assert_links_and_teams(read(links(CODES), people(CODES) + footer), CODES)


def test_a_last_row_below_an_empty_one_is_kept():
    assert len(read(links(NAMES), people(NAMES) + "\nJan van Dam,Sales\n")) == N + 1


@pytest.mark.parametrize("header", ["name", "Full name", ""])
def test_a_lone_column_of_ids_may_hold_spaces(header):
    net = read(links(NAMES), people(NAMES, header, "{id}"))
    assert net.ids == NAMES
    assert net.attributes.shape == (N, 0)


@pytest.mark.parametrize(
    ("in_links", "in_table"),
    [
        (NUMBERS, PADDED),
        (PADDED, NUMBERS),
        ([f'="{node}"' for node in PADDED], PADDED),
        ([f"'{node}'" for node in CODES], CODES),
        ([f"{int(node):.18e}" for node in NUMBERS], NUMBERS),
    ],
)
def test_ids_match_although_a_program_respelled_them(in_links, in_table):
    net = read(links(in_links), people(in_table))
    assert_links_and_teams(net, in_table)
    assert "to match people.csv" in str(net.report)


def test_links_that_name_both_7_and_007_mean_two_nodes():
    assert read("from,to\n7,007\n", "id,team\n007,red\n").ids == ["007", "7"]


def test_row_numbers_are_not_the_ids():
    net = read(links(NUMBERS), people(NUMBERS, "Row,Emp,team", "{k},{id},{team}"))
    assert_links_and_teams(net, NUMBERS)


def test_first_and_last_names_together_are_the_ids():
    table = people([name.replace(" ", ",") for name in NAMES], "First name,Last name,team")
    assert_links_and_teams(read(links(NAMES), table), NAMES)


def test_a_csv_file_pasted_into_one_column_of_a_workbook():
    assert_links(read_network(workbook(Sheet1=[[line] for line in links(CODES).split()])), CODES)


def test_each_choice_in_a_survey_is_a_link():
    net = read("name,friend 1,friend 2,friend 3\na,b,c,d\nb,c,,\nc,d,e,\n")
    assert set(links_in(net)) == {"a b", "a c", "a d", "b c", "c d", "c e"}


def test_doubtful_ends_and_rows_are_reported():
    net = read("from,to,friends\na,b,yes\nb,c,no\nc,#N/A,yes\nc,NULL,no\n")
    assert net.ids == ["a", "b", "c", "NULL"]
    for told in ("(row 4: 'c', '#N/A')", "Read 'NULL' as a node", "even where friends says no"):
        assert told in str(net.report)


def test_counts_that_resemble_ids_stay_weights():
    rows = "".join(f"{100 + k // 3} {k % 40} {k % 12 + 1}\n" for k in range(90))
    assert links_in(read(rows))["1 100"] == 2
    assert links_in(read("a,b,Times\nx,y,3\ny,z,1\nz,x,2\n"))["x y"] == 3


@pytest.mark.parametrize("row", ["{a} - {b}", "{a:12}{b:12}"])
def test_names_with_spaces_need_another_separator(row):
    with pytest.raises(InputError, match="names seem to hold spaces"):
        read(links(NAMES, "", row))


MATRICES = {
    "r prefixes X": (NUMBERS, matrix(NUMBERS, [f"X{node}" for node in NUMBERS])),
    "r prefixes V": (NUMBERS, matrix(NUMBERS, [f"V{node}" for node in NUMBERS])),
    "r puts points": (NAMES, matrix(NAMES, [name.replace(" ", ".") for name in NAMES])),
    "margins": (NAMES, with_totals(matrix(NAMES))),
    "ticks": (NAMES, matrix(NAMES).map(["", "✓"].__getitem__)),
    "y and n": (NAMES, matrix(NAMES).map("NY".__getitem__)),
}


@pytest.mark.parametrize("kind", MATRICES)
def test_labelled_matrices(kind):
    ids, frame = MATRICES[kind]
    assert_links(read(frame.to_csv()), ids)


GRAPH_FILES = {
    "igraph graphml": graph_file(nx.generate_graphml, "n"),
    "igraph gml": graph_file(nx.generate_gml).replace("label", "age NaN\nname"),
    "gexf 1.2": re.sub(
        "<gexf[^>]*>", '<gexf xmlns="http://gexf.net/1.2">', graph_file(nx.generate_gexf)
    ),
}


@pytest.mark.parametrize("kind", GRAPH_FILES)
def test_graph_files_join_a_table_by_their_own_ids(kind):
    net = read(GRAPH_FILES[kind], people(CODES))
    assert_links(net, CODES)
    assert net.attributes["team"].tolist() == TEAMS


SKILLS = ["Python", "Excel", "SQL", "Design", "Sales", "Java", "Law"]
COLUMNS = {
    "pay": ("number", lambda k: f"{30 + k} 500 kr"),
    "tenure": ("number", lambda k: f"{k * 7 % 41} years"),
    "age": ("number", lambda k: 20 + k if k % 3 else ("unknown", "None", "#REF!", ".")[k % 4]),
    "start": ("date", lambda k: f"{1980 + k}-03-01" if k % 4 else "TBD"),
    "Employee No": ("ignore", lambda k: 1000 + k * 37 % 101),
    "Mobile": ("ignore", lambda k: f"+4477{k * 37 % 101:08}"),
    "skills": ("text", lambda k: f"{SKILLS[k % 7]}, {SKILLS[k % 6]}"),
    "town": ("category", lambda k: ("Paris, France", "Lyon, France", "Bonn, Germany")[k % 3]),
    "Job Title": ("text", lambda k: f"{SKILLS[k % 7]} {TEAMS[k]} {('Lead', 'Clerk')[k % 2]}"),
    "remote": ("category", lambda k: ("Yes", "y", "No", "N")[k % 4]),
}


def test_the_columns_of_a_staff_list_get_their_roles():
    table = pd.DataFrame({name: map(cell, range(N)) for name, (_, cell) in COLUMNS.items()})
    table["leave"] = [-999 if k % 5 == 0 else k / 2 for k in range(N)]
    net = read(links(CODES), table.assign(id=CODES).to_csv(index=False))
    roles = AttributeEncoder.guess_roles(net.attributes)["role"].to_dict()
    assert roles == {name: role for name, (role, _) in COLUMNS.items()} | {"leave": "number"}
    assert net.attributes["pay"].iloc[1] == 31_500
    assert net.attributes["remote"].tolist()[:4] == ["yes", "yes", "no", "no"]
    assert "if -999 means unknown" in str(net.report)


def test_both_headers_may_name_a_column_alike():
    net = read(links(NAMES, "pupil,friend"), people(NAMES, "pupil,house"))
    assert_links_and_teams(net, NAMES)


def test_a_newcomer_may_write_a_decimal_comma():
    encoder = AttributeEncoder().fit(pd.DataFrame({"pay": [1200.5, 900, 2000]}))
    typed, plain = (encoder.transform({"pay": pay}).toarray() for pay in ("€1.200,50", 1200.5))
    assert typed.tolist() == plain.tolist()


def test_a_column_that_restates_the_links_is_pointed_out():
    staff = "".join(f"p{k},{TEAMS[k]},p{k // 4}\n" for k in range(1, N))
    staff = "Employee,Team,Manager\np0,Sales,\n" + staff
    net = read(staff, staff)
    assert (net.n_links, list(net.attributes)) == (N - 1, ["Team", "Manager"])
    assert "Manager names a node that each node links to" in str(net.report)
    assert "names a node" not in str(read(links(CODES), staff).report)


def test_a_header_above_few_links_shows_in_its_spelling():
    assert read("who,whom\np1,p2\np3,p4\n").ids == ["p1", "p2", "p3", "p4"]


def test_a_rating_is_no_end_although_it_resembles_the_ids():
    net = read("user,film,rating\n101,1,2\n101,2,1\n205,1,3\n")
    assert links_in(net) == {"1 101": 2, "101 2": 1, "1 205": 3}
