"""Data files, as the programs that make them write them, give the right values or a real cause."""

import pytest

from harness import read_results
from models import run_model, write_model

PEOPLE = {"fields": {"age": 7, "income": 0.0}}
TIME = {"unit": "hour", "start": "2024-02-28", "until": 0}
BANDS = {"Band": ["0-17", "18-64", "65+"]}


def scenario(machine=None, results=None, **top):
    top.setdefault("machines", {"M": machine or {}})
    return {**({} if "time" in top else {"turns": 0}), **top, "observe": {"results": results or {}}}


def load(orrery, text, model):
    orrery.write("d.csv", text)
    return run_model(orrery, model)


def refusal(orrery, text, model):
    orrery.write("d.csv", text)
    return orrery("check", write_model(orrery, model), status=2).stderr


def file(**options):
    return {"file": "d.csv", **options}


def people(**options):
    """The ages are packed two digits each, with the first row's last."""
    return scenario({**PEOPLE, "from": file(**options)}, {
        "ages": "sum(p.age * 100 ** p.id for p in M)", "income": "sum(p.income for p in M)"})


@pytest.mark.parametrize("text, options", [
    ("age,income\n30,NA\nn/a,1.5\n50,null\n", {}),
    ("age,income\n30,NaN\n#N/A,1.5\n50,\n", {}),
    ("# age and income\nage,income\n30,\n% a note, with a comma\n,1.5\n#40,2\n50,\n# end", {}),
    ("# made by savetxt\n# age income\n30 0\nNA 1.5\n50 0\n", {}),
    ("age,income\n30,0 # a note, with a comma\n,1.5\n50,0,# another\n", {}),
    ("age income\n30 0 # a note\nNA 1.5\n50 0 #\n", {}),
    ("x-street,age,income\n12 # 4,30,0\n7,,1.5\n# 3,50,0\n", {}),
    ("age|income\n30|\n|1.5\n50|\n", {}),
    ("id,age,income\n1,30,\n1,,1.5\n2,50,\n", {"key": None}),
    ("#age,income\n30,\n,1.5\n50,\n", {}),
    ("  age   income\n   30      0\n   NA    1.5\n   50      0\n", {}),
    ('"age" "income"\n"1" 30 0\n"2" NA 1.5\n"3" 50 0\n', {}),
    ("age\tincome\n1\t30\t0\n2\tNA\t1.5\n3\t50\t0\n", {}),
    ("x-colour,age,income\n#ff0000,30,\n# a note\n#00ff00,,1.5\nred,50,\n", {}),
    ("Year,2024\nWave,3\nage,income\n30,\n,1.5\n50,\n", {}),
    ("30;0\nNA;1,5\n50;0\n", {"header": ["age", "income"]}),
    ("; Version: 2\n;\n 1 30 -1 0 9\n 2 NA -1 1.5 9\n 3 50 -1 0 9\n",
     {"comment": ";", "header": [None, "age", None, "income"], "rename": {}}),
    ("AGEP,age,Income,town\n30,1,,x\n,2,1.5,y\n50,3,,z\n", {"rename": {"age": "agep"}}),
    ("age;income;town\n30;;Köln\n;1,5;\n50;;\n".encode("latin-1"), {"rename": {}}),
    ("Âge;income\n30;\n;1,5\n50;\n".encode("cp1252"),
     {"rename": {"age": "Âge"}, "encoding": "windows-1252"}),
    ("age\tincome\r\n30\t\r\n\t1.5\r\n50\t\r\n".encode("utf-16"), {"encoding": "utf-16"})])
def test_a_population_in_any_form(orrery, text, options):
    run = load(orrery, text, people(**options))
    assert run["ages", "income"] == (500730, 1.5) and "warning" not in run.stderr


@pytest.mark.parametrize("text, ages, warning", [
    ('age\n30\n""\n50\n""\n', 7500730, None),
    ("age,income\n30,1\nNA,NA\n50,1\n,\n,\n", 500730, None),
    ("age,income\n30,1\n,\n50,1\n", 5030, "d.csv:3:1: warning: this empty row"),
    (b"age\tincome\n30\t1\n\t\n50\t1\n", 5030, "d.csv:3:1: warning: this empty row"),
    ("age\n30\n\n50\n", 5030, "d.csv:3:1: warning: this empty row"),
    ("x-who,age\nAda,30\nTotal,30\n", 3030, "d.csv:3:1: warning: this row is read as data"),
    ("age,income\n30.000,0.500\n50.000,1.250\n", 5030, None),
    ("age\tincome\n30.000\t1\n50.000\t2\n", 5030, "d.csv:2:1: warning: the point in '30.000'")])
def test_no_row_or_digit_is_lost_in_silence(orrery, text, ages, warning):
    run = load(orrery, text, people())
    assert run["ages"] == ages
    assert warning in run.stderr if warning else "warning" not in run.stderr


@pytest.mark.parametrize("text, options, line, cause", [
    ("age,incme\n30,1\nage,income\n50,3\n", {}, 1, "unknown column 'incme'"),
    ("30,1\n40,2\nage,income\n50,3\n", {}, 1, "above the header"),
    ("agee\n30\n40\nage\n50\n", {}, 3, "above the header"),
    ("age,income\n30,1\nage,income\n50,3\n", {}, 3, "second header"),
    ("age\tincome\n1.000\t1\n950\t3\n", {}, 2, "thousands separator"),
    ("age,income\n950,3\n1.000,1\n", {}, 3, "thousands separator"),
    ("age;income\n1,000;1\n950;3\n", {}, 2, "thousands separator"),
    ("income\n950\n12.500\n", {}, 3, "thousands separator"),
    ("age,income\n30,1\n#REF!,2\n", {}, 3, "'#REF!' in the column 'age' is not a number"),
    ("; Version: 2\n30 1\n", {"header": ["age", "income"]}, 1, 'comment: ";"'),
    ("; Version: 2\n30 1\n", {}, 1, 'comment: ";"'),
    ("30,0.25\n40,0.5\n", {}, 1, "no header"),
    ("name town\nAda Ely\n", {"rename": {}}, 1, "names none of the columns"),
    ("AGE_P,income\n30,1\n", {"rename": {"age": "AGEP"}}, 1, "did you mean 'AGE_P'"),
    ("age,income\n30,1\n", {"key": "pid"}, 1, "needs a column 'pid'"),
    ("id,age\n7,30\n8,40\n7.0,50\n", {}, 4, "comes twice"),
    ("id,age\n7,30\nNA,40\n", {}, 3, "no key"),
    ("id,age\nK\xf6ln,30\n".encode("latin-1"), {}, 2, "encoding: windows-1252"),
    ("age\n30\n".encode("utf-16"), {}, 1, "encoding: utf-16"),
    (b"age\n30\n\x81\n", {"encoding": "windows-1252"}, 3, "not windows-1252"),
    ("age\n2024-03-01\n", {}, 2, "time: {unit: day, start"),
    ("age\n01/02/2024\n", {}, 2, "ISO 8601"),
    ("age\n1 Feb 2024\n", {}, 2, "ISO 8601")])
def test_a_doubtful_population_is_refused(orrery, text, options, line, cause):
    said = refusal(orrery, text, people(**options))
    assert f"d.csv:{line}:" in said and cause in said


def family(**options):
    return scenario({"from": file(**options), "fields": {"age": 0}, "references": {"mother": "M"}},
                    {"gaps": "sum(p.mother.age - p.age for p in M if p.mother != none)"})


@pytest.mark.parametrize("text, options", [
    ("id,age,mother\n0,60,\n1,35,0\n2,5,1\n", {}),
    ("ID,age,mother\n90,60,none\n007,35,90.0\n-4,5,7\n", {}),
    ("id,age,mother\n1,60,NA\n01,35,1\nc,5,01\n", {}),
    ("id,age,mother\n#a,60,\n#b,35,#a\n# a note\n#c,5,#b\n", {}),
    ('"","age","mother"\n"1",60,NA\n"2",35,1\n"3",5,2\n', {"key": ""}),
    ("age,mother\n5,35\n35,60\n60,\n", {"key": "age"})])
def test_references_hold_keys(orrery, text, options):
    run = load(orrery, text, family(**options))
    assert run["gaps"] == 55 and "warning" not in run.stderr


@pytest.mark.parametrize("text, key", [
    ('"","age","mother"\n"1",60,\n"2",35,1\n"3",5,2\n', ""),
    ("x-n,age,mother\n1,60,\n2,35,1\n3,5,2\n", "x-n"),
    (",age,mother\n0,60,\n2,35,0\n5,5,2\n", ""),
    ('"","age","mother"\n"1",60,\n"2",35,0\n"3",5,1\n', None)])
def test_row_labels_taken_for_ids_give_a_warning(orrery, text, key):
    said = load(orrery, text, family()).stderr
    assert "warning" not in said if key is None else f'key: "{key}"' in said


def graph(machine=None, **options):
    """The degrees are packed a digit each, with the first entity's last."""
    return scenario({**(machine or {}), "topology": {"edges": file(**options)}},
                    {"degrees": "sum(count(p.neighbors) * 10 ** p.id for p in M)", "n": "count(M)"})


@pytest.mark.parametrize("text, options", [
    ("# Nodes: 4 Edges: 3\n# FromNodeId\tToNodeId\n700\t10\n10\t42\n42\t9\n", {}),
    ("% sym positive\n% 3 4 4\n4 2\t0.5 \n2 3\t1 \n3 1\t2 \n", {}),
    ("3 1 {}\n1 2 {'weight': 2, 'kind': 'x'}\n2 0 {'weight': 1, 'kind': 'y'}\n", {}),
    ('"","from","to"\n"1",4,2\n"2",2,3\n"3",3,1\n', {}),
    ("Weight,Target,Source\n9,4,2\n9,2,3\n9,3,1\n", {}),
    ("Friends, by year\nID1,ID2,Weight\n4,2,0.5\n#1,4,1\n2,3,1\n3,1,1\n", {}),
    ("t,i,j\n20,4,2\n40,2,3\n60,3,1\n", {}),
    ("# source, target\n4,2,9\n2,3,9\n3,1,9\n", {}),
    ("id;u;v\n0;4;2\n1;2;3\n2;3;1\n", {}),
    ("Zoë,Ada Byron\nAda Byron,Cy\nCy,Di\n", {}),
    ("who,whom,times\na,b,1\nb,c,1\nc,d,2\n", {}),
    ("who,whom\na,b\nb,c\nc,d\n", {"rename": {"source": "who", "target": "whom"}}),
    ("4 2 # the first, of three\n2 3\n3 1 # the last\n", {}),
    ("4\t2\t// the first\n2\t3\n3\t1 //last\n", {"comment": "//"}),
    ("4|2|0\n2|3|-1\n3|1|0\n", {}),
    ("4 3\n4 2 0.5\n2 3 1\n3 1 1\n", {}),
    ("4 4 3\n4 2\n2 3\n3 1\n", {}),
    ("4\n3\n4 2\n2 3\n3 1\n", {}),
    ("0,1\n1,2\n2,3\n", {}),
    ("0,1,2\n4,2,7\n2,3,7\n3,1,7\n", {"rename": {"source": "0", "target": "1"}}),
    ("a pp b\nb pp c\nc pd d\n", {"header": ["source", None, "target"]}),
    ("20 4 2\n40 2 3\n60 3 1\n", {"header": ["t", "source", "target"]})])
def test_an_edge_list_in_any_form(orrery, text, options):
    run = load(orrery, text, graph(**options))
    assert run["n", "degrees"] == (4, 1221) and "warning" not in run.stderr


@pytest.mark.parametrize("text", [
    "a x {'km': 1.5, 'by': 'Rail'}\na y {}\nb y {'by': 'road', 'km': 4}\n",
    "who,where,KM,By\na,x,1.5,rail\na,y,NA,\nb,y,4,road\n"])
def test_a_networks_files_size_both_machines_and_fill_its_fields(orrery, text):
    orrery.write("more.txt", "c a\n")
    run = load(orrery, text, scenario(
        machines={"M": {}, "Shop": {}}, enums={"By": ["road", "rail"]},
        networks={"buys": {"of": "M", "to": "Shop", "edges": "d.csv",
                           "fields": {"km": 100.0, "by": "By.road"}},
                  "knows": {"of": "M", "edges": "more.txt"}},
        results={"people": "count(M)", "shops": "count(Shop)", "friend": "first(M[2].knows).id",
                 "km": "sum(sum(k.km + 1000 * int(k.by) for k in links(p.buys)) for p in M)"}))
    assert run["people", "shops", "friend", "km"] == (3, 2, 0, 1105.5)


@pytest.mark.parametrize("text, options, km, warning", [
    ("from,to,length\na,b,4\n", {}, 1, "rename: {km: length}"),
    ("from,to,length\na,b,4\n", {"rename": {"km": "length"}}, 4, None),
    ("from,to,length\na,b,4\n", {"rename": {}}, 1, None),
    ("from,to,x-length\na,b,4\n", {}, 1, None),
    ("1 2 4\n", {}, 1, "header: [source, target, km]"),
    ("a b {'length': 4}\n", {}, 1, "no edge has the attribute 'km'"),
    ("a b {'length': 4}\n", {"rename": {"km": "length"}}, 4, None)])
def test_no_links_field_misses_its_column_in_silence(orrery, text, options, km, warning):
    run = load(orrery, text, scenario(
        networks={"roads": {"of": "M", "edges": file(**options), "fields": {"km": 1}}},
        results={"km": "sum(k.km for k in links(M[0].roads))"}))
    assert run["km"] == km
    assert warning in run.stderr if warning else "warning" not in run.stderr


def test_a_matrix_market_file_has_its_nodes_with_no_edges(orrery):
    text = "%%MatrixMarket matrix coordinate pattern symmetric\n% x\n5 5 2\n3 2\n4 3\n"
    assert load(orrery, text, graph())["n", "degrees"] == (5, 1210)


def test_edges_hold_the_keys_of_a_population(orrery):
    orrery.write("nodes.csv", "Id,Label\nc,x\nlone,y\na,z\nb,w\n")
    run = load(orrery, "Source,Target,Type\na,b,Directed\na,c,Directed\n",
               graph({"from": {"file": "nodes.csv", "rename": {}}}))
    assert run["degrees"] == 1201 and "d.csv:2:5: warning: this edge is Directed" in run.stderr


@pytest.mark.parametrize("text, warning", [
    ("who,whom\na,b\nb,c\nc,d\n", "d.csv:1:1: warning: this line is read as an edge"),
    ("0,1\n4,2\n2,3\n3,5\n", "header that pandas writes"),
    ("0,1,2\n1,2,7\n2,3,7\n3,4,7\n", "header that pandas writes"),
    ("4 3\n0 1\n1 2\n2 3\n", "d.csv:1:1: warning: this line is read as an edge; if it gives"),
    ("a pp b\nb pp c\nc pp d\n", "header: [source, ~, target]"),
    ("31220 15 17\n31220 16 17\n31240 15 16\n31260 15 17\n", "header: [t, source, target]"),
    ("0 .5 .2\n.5 0 .7\n.2 .7 0\n", "looks like an adjacency matrix"),
    ("#REF!,2\n2,3\n3,4\n", "d.csv:1:1: warning: this is read as the name of a node"),
    ("source,target\n", "d.csv:1:1: warning: the file has no edges"),
    ("% bip unweighted\n1 1\n1 2\n", "d.csv:1:1: warning: this graph has two kinds of node"),
    ("1,2\n2,3\n3,4\nTotal,3\n", "d.csv:4:1: warning: this is read as the name of a node")])
def test_edges_that_may_be_misread_give_a_warning(orrery, text, warning):
    assert warning in load(orrery, text, graph()).stderr


@pytest.mark.parametrize("text, machine, cause", [
    ("1 2\n2 3\n", {"count": 3}, "leave `count` out"),
    ("a b\n", {"count": 3}, "leave 'count' out"),
    ("1 2\n2 3\n", {"from": "rows.csv", "fields": {"age": 0}}, 'key: ""'),
    ("1 2\n2 9\n", {"from": {"file": "rows.csv", "key": ""}, "fields": {"age": 0}},
     "d.csv:2:3: error: no M has the key '9' in"),
    ("#N/A,2\n2,3\n", {}, "d.csv:1:1: error: this edge has no source"),
    ("1,2\n2,NA\n", {}, "d.csv:2:3: error: this edge has no target"),
    ("1 2\n2 3 4\n3 4\n", {}, "d.csv:2:5: error: this cell makes the row longer"),
    ("0,1,1\n1,0,0\n1,0,0\n", {}, "adjacency matrix"),
    ("0,1,1\n1,0,0\n1,0,0\n", {"count": 3}, "adjacency matrix"),
    (",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n", {}, "adjacency matrix"),
    ("V1,V2,V3\n0,1,1\n1,0,0\n1,0,0\n", {}, "adjacency matrix"),
    ('*Vertices 2\n1 "a"\n2 "b"\n*Edges\n1 2\n', {}, "Pajek")])
def test_a_doubtful_edge_list_is_refused(orrery, text, machine, cause):
    orrery.write("rows.csv", ",age\n1,5\n2,5\n3,5\n")
    said = refusal(orrery, text, graph(machine))
    assert cause in said and "raise" not in said


@pytest.mark.parametrize("home", [{"count": 2}, {}, {"from": "homes.csv"}],
                         ids=["a count", "no size", "a file with no keys"])
def test_a_key_for_a_machine_without_keys_says_how_to_give_it_some(orrery, home):
    orrery.write("homes.csv", "x-name\nH0\nH1\n")
    person = {"from": "d.csv", "references": {"home": "Home"}}
    said = refusal(orrery, "home\nH0\n", {"turns": 0, "machines": {"Home": home, "Person": person}})
    assert "d.csv:2:1: error: 'H0' is no entity's id" in said
    assert "from: {file: ..., key: " in said and "edge" not in said


@pytest.mark.parametrize("text", [
    "1,2,3\n4,5,6\n7,8,9\n",
    "# by savetxt\n1.0e+00 2.0e+00 3.0e+00\n4 5 6\n7 8 9\n",
    "Contacts a day\n;0-17;18-64;65+\n0-17;1,0;2;3\n18-64;4;5;6\n65+;7;8;9\n",
    '"V1","V2","V3"\n1,2,3\n4,5,6\n7,8,9\n',
    '"a" "b" "c"\n"1" 1 2 3\n"2" 4 5 6\n"3" 7 8 9\n',
    "young,1,2,3\nmiddle,4,5,6\nold,7,8,9\n",
    ",0,1,2\n0,1,2,3\n1,4,5,6\n2,7,8,9\n",
    "0,1,2\n1,2,3\n4,5,6\n7,8,9\n",
    "0,18,65+\n1,2,3\n4,5,6\n7,8,9\n",
    "a\tb\tc\nx\t1\t2\t3\ny\t4\t5\t6\nz\t7\t8\t9\n",
    "age,0,18,65\n0,1,2,3\n18,4,5,6\n65,7,8,9\n",
    "band,65+,0-17,18-64\n18-64,6,4,5\n65+,9,7,8\n0-17,3,1,2\n"])
def test_a_matrix_in_any_form(orrery, text):
    run = load(orrery, text, scenario(enums=BANDS, tables={"m": {"matrix": "d.csv"}}, results={
        "all": "sum(sum(r) for r in m)",
        "some": 'm[0, 1] * 100 + m[Band["65+"], 0] * 10 + m[1, 2]'}))
    assert run["all", "some"] == (45, 276)


@pytest.mark.parametrize("text, status, cause", [
    ("1,x,3\n4,5,6\n7,8,9\n", 2, "d.csv:1:3: error: 'x' is not a number"),
    ("1,2,3\n4,5,6\nx,8,9\n", 2, "d.csv:3:1: error: 'x' is not a number"),
    ("1,2,3\n4,,6\n7,8,9\n", 2, "d.csv:2:3: error: this cell of the matrix is empty"),
    (",65 +,0-17,18-64\n65 +,1,2,3\n0-17,4,5,6\n18-64,7,8,9\n", 0, "not just those of Band"),
    ("age,a,b,c\n0,1,2,3\n18,4,5,6\n65,7,8,9\n", 0, "d.csv:1:1: warning: the first column")])
def test_a_matrix_loses_no_row_or_column_in_silence(orrery, text, status, cause):
    orrery.write("d.csv", text)
    model = write_model(orrery, scenario(enums=BANDS, tables={"m": {"matrix": "d.csv"}}))
    assert cause in orrery("check", model, status=status).stderr


def records(results=None, **table):
    return scenario(enums=BANDS, results=results, time=TIME,
                    tables={"t": {"from": "d.csv", **table}})


def test_dates_are_the_time_since_the_start(orrery):
    text = "at,n\n2024-03-01,1\n2024-02-28T01:30+01:00,2\n2024-02-27 18:00:00,3\n08:15,4\n"
    run = load(orrery, text, records({f"t{i}": f"t[{i}].at" for i in range(4)},
                                     columns={"at": "float"}))
    assert run["t0", "t1", "t2", "t3"] == (48, 0.5, -6, 8.25)


@pytest.mark.parametrize("text, warning", [
    ("Date 45352", "serial numbers"), ("born 45352 45001 45400", "serial numbers"),
    ("day 20240301", "without their dashes"), ("timestamp 1709251200", "Unix times"),
    ("time_ms 1709251200000", "Unix times"), ("income 45352 46000 21000", None), ("day 12", None)])
def test_a_date_that_is_a_number_gives_a_warning(orrery, text, warning):
    lines = text.split()
    said = load(orrery, "\n".join(lines), records(columns={lines[0]: "float"})).stderr
    assert warning in said and "d.csv:1:1:" in said if warning else "warning" not in said


def test_a_bool_may_be_one_letter(orrery):
    run = load(orrery, "ill\nT\nF\ny\nN\nt\n", scenario(
        {"from": "d.csv", "fields": {"ill": False}},
        {"ill": "sum(10 ** p.id for p in M if p.ill)"}))
    assert run["ill"] == 10101


@pytest.mark.parametrize("cell, status, said", [
    (".nan", 2, "d.csv:3:3: error: '.nan' is no place in 'field'"),
    ("Inf", 2, "d.csv:3:3: error: 'Inf' is no place"),
    ("6", 0, "d.csv:3:3: warning: this y is outside 'field'"),
    ("-0.1", 0, "d.csv:3:3: warning: this y is outside 'field'")])
def test_a_place_outside_its_space_is_named_by_its_line(orrery, cell, status, said):
    orrery.write("d.csv", f"x,y\n9,5\n1,{cell}\n")
    model = scenario({"from": "d.csv", "space": "field"}, spaces={"field": {"size": [9, 5]}})
    assert said in orrery("check", write_model(orrery, model), status=status).stderr


def test_labels_may_be_codes_or_spell_a_missing_value(orrery):
    run = load(orrery, "region,sex\nna,2.0\nEU,01\nN/A,\n", scenario(
        {"from": "d.csv", "fields": {"region": "Region.EU", "sex": "Sex[0]"}},
        {"regions": "sum(int(p.region) * 10 ** p.id for p in M)",
         "men": "sum(int(p.sex) for p in M)"},
        enums={"Region": ["AF", "EU", "NA"], "Sex": ["1", "2"]}))
    assert run["regions", "men"] == (112, 1)


def test_an_empty_float_in_a_table_is_nan(orrery):
    run = load(orrery, "v,note\n1.5,\nNA,\n2,\n", records(
        {"known": "sum(r.v for r in t if r.v == r.v)", "n": "count(t)"}, columns={"v": "float"}))
    assert run["known", "n"] == (3.5, 3) and "d.csv:3:1: warning" in run.stderr


@pytest.mark.parametrize("text, table, cause", [
    ("k\n1\n# x\n2\n1\n", {"key": "k", "columns": {"k": "int"}}, "d.csv:5:1: error: the key '1'"),
    ("k\n2\n1\n2\n", {"key": "k", "between": "linear", "columns": {"k": "float"}}, "d.csv:4:1:"),
    ("k,v\n1,\n", {"columns": {"v": "int"}}, "d.csv:2:3: error: the cell for 'v' is empty"),
    ("k\n65\n", {"columns": {"k": "Band"}}, "d.csv:2:1: error: Band has no label '65'"),
    ("k\n2024-02-28T00:30\n", {"columns": {"k": "int"}}, "whole number of hours"),
    ("k\n1\n", {"columns": {"k": "int", "v": "int"}}, "needs a column 'v'"),
    ("New cases\n1\n", {"columns": {"new_cases": "int"}}, "rename: {NAME: HEADING}"),
    ("k\n1\n", {"key": "v", "columns": {"k": "int"}}, "not among the 'columns'"),
    ("k\n", {"key": "k", "between": "previous", "columns": {"k": "int"}}, "at least one row")])
def test_a_doubtful_table_is_refused(orrery, text, table, cause):
    assert cause in refusal(orrery, text, records(**table))


@pytest.mark.parametrize("model, advice", [
    (scenario({"from": "d.csv", "key": "k"}), "from: {file: ..., key: ...}"),
    (scenario({"topology": {"edges": "d.csv", "comment": ";"}}), "edges: {file: ..., comment:"),
    (scenario(networks={"n": {"of": "M", "edges": "d.csv", "rename": {}}}), "edges: {file: ..., r"),
    (scenario(tables={"m": {"matrix": "d.csv", "encoding": "latin1"}}), "matrix: {file: ..., e"),
    (records(columns={"k": "int"}, header=["k"]), "from: {file: ..., header: ...}")])
def test_an_option_beside_its_file_is_shown_its_place(orrery, model, advice):
    assert advice in refusal(orrery, "k\n1\n", model)


def test_a_design_takes_the_same_options(orrery):
    orrery.write("d.csv", "# from a Sobol sequence\n0.25 9 3\n0.75 9 4\n")
    write_model(orrery, scenario(params={"a": 0.0, "b": 0}, results={"c": "a + b"}))
    orrery.write("job.yaml", "scenario: model.yaml\nsweep:\n"
                             "  table: {file: d.csv, header: [a, ~, b]}\n")
    orrery("sweep", "job.yaml", "-o", "out")
    assert [float(row["c"]) for row in read_results(orrery.folder / "out")] == [3.25, 4.75]


@pytest.mark.parametrize("date", ["2024/03/01 09:30", "2024/3/1 9:30", "2024-03-01 9:30:00"])
def test_a_date_with_the_year_first_may_be_as_a_spreadsheet_saves_it(orrery, date):
    model = scenario({**PEOPLE, "from": "d.csv"}, {"hours": "M[0].income"}, time=TIME)
    assert load(orrery, f"income\n{date}\n", model)["hours"] == 2 * 24 + 9.5


@pytest.mark.parametrize("text", [
    "\u22121.5\t\u22122\n1250\t4\n", "-1,5;-2\n1\xa0250;4\n", "1 250,0;1 250,5\n-1 250;0\n"])
def test_a_matrix_keeps_a_first_row_with_minus_signs_or_grouped_digits(orrery, text):
    model = scenario(results={"sum": "sum(m[0]) + sum(m[1])"}, tables={"m": {"matrix": "d.csv"}})
    assert load(orrery, text, model)["sum"] == 1250.5


@pytest.mark.parametrize("text, is_doubtful", [
    ("1 2;\n2 3;\n3 4;\n", True), ("(1, 2)\n(2, 3)\n(3, 4)\n", True), ("1 2,\n2 3,\n3 4,\n", True),
    ('"(0, 0)","(0, 1)"\n"(0, 1)","(1, 1)"\n', False)])
def test_punctuation_in_the_names_of_nodes_gives_a_warning(orrery, text, is_doubtful):
    said = load(orrery, text, scenario({"topology": {"edges": "d.csv"}})).stderr
    assert ("punctuation and all" in said) == is_doubtful


def test_a_key_of_a_population_with_no_rows_names_the_empty_file(orrery):
    orrery.write("e.csv", "source,target\n101,102\n")
    model = scenario({**PEOPLE, "from": "d.csv", "topology": {"edges": "e.csv"}})
    assert "d.csv has no rows" in refusal(orrery, "id,age\n", model)
