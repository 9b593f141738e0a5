"""The forms in which tables arrive."""

import csv
import gzip
import io
import json

import pytest

CLEAN = "age,smoker,größe\n34,yes,groß\n51,no,klein\n7,no,klein\n34,yes,klein\n"
ROWS = list(csv.DictReader(io.StringIO(CLEAN)))
LINES = CLEAN.splitlines()


def numbered(header, form):
    return "\n".join([header, *(form.format(i, line) for i, line in enumerate(LINES[1:], 1))])


def export(api, dataset):
    return api.get(f"/v1/datasets/{dataset['id']}/rows")


def states(dataset):
    return {variable["name"]: variable["states"] for variable in dataset["variables"]}


SHAPES = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in LINES),
    "spaces": CLEAN.replace(",", "\u00a0 , "),
    "decomposed name": CLEAN.replace("ö", "o\u0308"),
    "empty rows": CLEAN.replace("\n51", "\n\n ,,\n  \n51") + ",,\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},\n" for line in LINES),
    "separators after rows": numbered(LINES[0], "{1},"),
    "title": "Clinic export\n" + CLEAN,
    "padded title": "Clinic export,,\n,,\n" + CLEAN,
    "details": "Exported,2024-01-31\nWard,3\n\n" + CLEAN,
    "title with a comma": "Ward 3, March\n" + CLEAN.replace(",", ";"),
    "dashes under the names": CLEAN.replace("\n", "\n---,------,-----\n", 1),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [LINES[0], "--:,:--,---", *LINES[1:]]
    ),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "json": json.dumps({"rows": ROWS}, indent=2),
    "json array": json.dumps(ROWS),
    "ndjson": "\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_clean_table(api, shape):
    dataset = api.post("/v1/datasets", SHAPES[shape])
    assert export(api, dataset) == CLEAN
    assert states(dataset) == {
        "age": ["7", "34", "51"],
        "smoker": ["no", "yes"],
        "größe": ["groß", "klein"],
    }


@pytest.mark.parametrize(
    "text",
    [
        numbered("," + LINES[0], "{0},{1}"),
        numbered(LINES[0], "{0},{1}"),
        numbered(LINES[0].replace("age", '"age"'), '"{0}",{1}'),
    ],
)
def test_an_index_is_stored_and_is_no_variable(api, text):
    dataset = api.post("/v1/datasets", text)
    assert list(states(dataset)) == ["age", "smoker", "größe"]
    assert "no name" in dataset["warnings"][0]
    assert export(api, dataset) == numbered('"",' + LINES[0], "{0},{1}") + "\n"
    assert api.post(f"/v1/datasets/{dataset['id']}/rows", CLEAN)["rows"] == 8
    plain = api.post("/v1/datasets", CLEAN)
    api.post(f"/v1/datasets/{plain['id']}/rows", text)
    assert export(api, plain) == CLEAN + CLEAN.split("\n", 1)[1]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("A,B,A\n1,2,3\n", 422, 'Line 1: The header has the duplicate column name "A"'),
        ("A,B\nx,y\nx\nx,y\n", 422, "Line 3: The row has 1 field"),
        ("A,B\nx,y,z\n", 422, "Line 2: The row has 3 fields"),
        ("A,B\n1,2,3\n4,5,6\n7,8,9\n", 422, "Line 2"),
        ("A\nx,y\nx,z\n", 422, "Line 2"),
        ('A,B\n"two\nlines",y\nx,y,\n', 422, "Line 4"),
        ('A,B\nx,y\nx,"y\nx,y\n', 422, "opens on line 3"),
        ('A,B\n"x,y\n"x",y\n', 422, "opens on line 2"),
        ('A,B\n"x"z,y\n', 422, "Line 2: A quote is not closed"),
        ("A,,B\nx,y,z\n", 422, "no name"),
        (CLEAN + CLEAN, 422, "Line 6: The row repeats the header"),
        (CLEAN + "Total,,126\n", 422, "Line 6: The last row looks like the totals"),
        (CLEAN + ",,\nWard 3,,\nPage 1,,\n", 422, "Line 7: The row looks like a note"),
        (CLEAN + "Source: ward,,\n", 422, "Line 6: The row looks like a note"),
        (CLEAN + "Printed on Monday,,\n", 422, "Line 6: The row looks like a note"),
        (CLEAN.replace("\n", ""), 422, "--data-binary"),
        ("", 422, "empty"),
        (f"```csv\n{CLEAN}```\n", 422, "code fence"),
        ("A\n" + "".join(f"{50 + i % 30} kg\n" for i in range(90)), 422, "a unit belongs"),
        (b"PK\x03\x04\x14\x00", 422, "Save As"),
        (b"\x89PNG\x00\x01", 422, "Save As"),
        (gzip.compress(CLEAN.encode(), mtime=0), 422, "Content-Encoding: gzip"),
        (b"A,B\nx,y\nx,gro\xdf\n", 422, "Line 3: The text is not UTF-8"),
        (CLEAN.encode("utf-16"), 422, "charset=utf-16"),
        ('{"rows": [{"A": 1},\n{"A" 1}]}', 400, "line 2"),
        ('{"rows": [{"A": 1}', 400, "it ends"),
        ('{"rows": [{"A": 1},]}', 400, "expected a row, but found ]. No comma"),
        ('[{"A": 1,}]', 400, "No comma may follow"),
        ('{"rows": [{"A": NaN}]}', 400, "null for a missing value"),
        ('[{"A": 1,\n "B":\n 2},\n{"A": 1,\n "B":\n x}]', 400, "line 6"),
        ('{"rows": [{"A": "\\ud800"}]}', 400, "escapes"),
        ('[{"A": .5}]', 400, "finite number"),
        ('[{"A": +1}]', 400, "finite number"),
        ('[{"A": 1.e3}]', 400, "finite number"),
        ('{"rows": []} x', 400, "nothing more"),
        ('{"variables": [{"name": }]}', 400, "line 1"),
        ('[{"A": 1, "A": 2}]', 422, "duplicate"),
        ({"row": []}, 422, '"row" is not known'),
        ({"rows": [{"A": 1}, {"A": [1]}]}, 422, 'Row 2: "A" holds an array'),
        ({"rows": [["x"]]}, 422, "must be an object"),
        ({"variables": [{"name": "A", "state": []}]}, 422, "state"),
        ({"variables": [{"name": "A"}, {"name": "A"}]}, 422, "duplicate"),
        ({"variables": [{"name": "A", "states": [1, "1.0"]}]}, 422, "are the same"),
        ({"variables": [{"name": "A", "cuts": [2, 1]}]}, 422, "must rise"),
    ],
)
def test_a_fault_is_named_and_nothing_is_stored(api, body, status, words):
    api.refused(status, words, "POST", "/v1/datasets?id=faulty", body)
    api.refused(404, "faulty", "GET", "/v1/datasets/faulty")


def test_options_settle_what_a_file_leaves_open(api):
    assert export(api, api.post("/v1/datasets?header=2", "a,b,c\n" + CLEAN)) == CLEAN
    assert api.post("/v1/datasets?last_row=keep", CLEAN + "Total,,126\n")["rows"] == 5
    assert states(api.post("/v1/datasets?separator=comma", "a;b\n1;2\n")) == {"a;b": ["1;2"]}
    assert states(api.post("/v1/datasets", 'A,B\n5",x\n')) == {"A": ['5"'], "B": ["x"]}
    api.refused(422, "auto|fold|keep", "POST", "/v1/datasets?case=upper", CLEAN)


@pytest.mark.parametrize(
    ("text", "rows", "words"),
    [
        ("\n".join(LINES[1:]), 3, "looks like a row"),
        ("q1,q2\nHow old?,How ill?\n1,2\n2,NA\n3,1\n", 4, "second line of the header"),
        ('A,B,C\nx,y,z\nx,",z\nx,y,z\nx,",z\n', 2, "opens on line 3"),
        ("A\nx\n\ny\n\n\n", 2, "skipped: 1."),
        ("0,1,2\n1,0,2\n0,0,1\n", 2, None),
        ('A,B,C\nx,"one,\ntwo",z\n', 1, None),
        (CLEAN + ",not known,\n", 5, None),
    ],
)
def test_a_doubtful_line_is_pointed_out(api, text, rows, words):
    dataset = api.post("/v1/datasets", text)
    assert dataset["rows"] == rows
    assert [words in warning for warning in dataset["warnings"]] == [True] * bool(words)


@pytest.mark.parametrize("text", ['no,note\n1,"a;b\nc;d\ne;f\ng;h"\n', 'A,B\n":::",\nx,y\n'])
def test_quoted_text_is_not_taken_for_the_shape_of_the_file(api, text):
    assert export(api, api.post("/v1/datasets", text)) == text


def test_gzip(api):
    body = gzip.compress(CLEAN.encode())
    assert export(api, api.post("/v1/datasets", body, {"Content-Encoding": "gzip"})) == CLEAN


@pytest.mark.parametrize("charset", ["windows-1252", "utf-16", "macintosh"])
def test_a_charset_holds_for_later_files(api, charset):
    encoded = CLEAN.encode("mac_roman" if charset == "macintosh" else charset)
    dataset = api.post(f"/v1/datasets?charset={charset}", encoded)
    path = f"/v1/datasets/{dataset['id']}/rows"
    api.post(path, encoded)
    api.post(path, json.dumps(ROWS, ensure_ascii=False))
    api.post(f"{path}?charset=utf-8", CLEAN)
    api.refused(422, "looks like UTF-8", "POST", path, CLEAN)
    assert export(api, dataset) == CLEAN + 3 * CLEAN.split("\n", 1)[1]


def test_decimal_commas(api):
    dataset = api.post("/v1/datasets", "dose;list\n1;1,2\n1.0;1,2,3\n1,0;3\n1.234,5;3\n")
    assert states(dataset) == {"dose": ["1", "1234.5"], "list": ["3", "1,2", "1,2,3"]}
    later = api.post(f"/v1/datasets/{dataset['id']}/rows", {"dose": "1,00", "list": "1,2"})
    assert later["new_states"] == {}
    assert states(api.post("/v1/datasets", 'A,B\n"1,0",x\n1,x\n'))["A"] == ["1", "1,0"]
    assert states(api.post("/v1/datasets", "A;B\n943 476 591;1,5\n"))["A"] == ["943 476 591"]
    api.refused(422, '"1,234" could', "POST", "/v1/datasets", "pay;bmi\n950;26.4\n1,234;21.5\n")
    doubtful = "A;B\n1,5;x\n1.234;x\n"
    api.refused(422, 'Line 3: In the column "A", "1.234"', "POST", "/v1/datasets", doubtful)
    assert states(api.post("/v1/datasets?decimal=comma", doubtful))["A"] == ["1.5", "1234"]


def test_thousands_in_a_column_of_numbers_need_the_option(api):
    text = "pay,B\n" + "".join(f'"{900 + 37.5 * i:,}",x\n' for i in range(40))
    api.refused(422, "?decimal=point", "POST", "/v1/datasets", text)
    assert export(api, api.post("/v1/datasets?decimal=point", text)).endswith("\n2362.5,x\n")


def test_json_longer_than_the_window_keeps_every_digit(api):
    rows = [{"n": 10**20 + i, "text": f'é"\\{i % 7}', "flag": i % 3 == 0} for i in range(6000)]
    rows[4000]["late"] = 1.5
    body = json.dumps({"rows": rows, "variables": [{"name": "flag", "states": [True, False]}]})
    dataset = api.post("/v1/datasets", body)
    read = list(csv.reader(io.StringIO(export(api, dataset))))
    assert read[1:] == [
        [str(row["n"]), row["text"], str(row["flag"]).lower(), str(row.get("late", ""))]
        for row in rows
    ]
    assert states(dataset)["flag"] == ["true", "false"]


def test_later_rows_may_come_in_any_order_but_must_fit(api):
    dataset = api.post("/v1/datasets", CLEAN)
    path = f"/v1/datasets/{dataset['id']}/rows"
    assert api.post(path, "SMOKER;größe;age\nformer;klein;7\n") == {
        "batch": 2,
        "added": 1,
        "rows": 5,
        "new_states": {"smoker": ["former"]},
        "warnings": [],
    }
    assert api.post(path, [])["batch"] is None
    api.refused(422, 'no variable "smoke"', "POST", path, {"smoke": "no"})
    api.refused(422, 'lacks the column "größe"', "POST", path, "age,smoker\n7,no\n")
    api.post(path, {"age": None})
    assert export(api, dataset) == CLEAN + '7,former,klein\n"",,\n'


def test_an_export_runs_no_formula_and_reads_back(api):
    values = ["=1+1", "+cmd", "-x", "@SUM(A1)", "'=kept", "a;=b", "-5", "+1.5", "it's", None]
    dataset = api.post("/v1/datasets", [{"=name": value} for value in values])
    text = export(api, dataset)
    assert [row[0] for row in csv.reader(io.StringIO(text))] == [
        *("'=name", "'=1+1", "'+cmd", "'-x", "'@SUM(A1)", "''=kept"),
        *("a;=b", "-5", "+1.5", "it's", ""),
    ]
    assert api.post("/v1/datasets", text)["variables"] == dataset["variables"]
    assert api.get(f"/v1/datasets/{dataset['id']}/rows?bom=true") == "\ufeff" + text


def test_an_export_is_not_taken_for_something_else(api):
    dataset = api.post("/v1/datasets", [{"```": "x", "B": "y"}] * 2 + [{"```": "Source: ward"}])
    assert api.post("/v1/datasets", export(api, dataset))["variables"] == dataset["variables"]


def test_limits_are_named(start):
    api = start("--memory", "1").api
    api.refused(422, "memory limit", "POST", "/v1/datasets", "A,B\n" + "x,y\n" * 600_000)
    names = ",".join(f"c{i}" for i in range(16385))
    api.refused(422, "16384 columns", "POST", "/v1/datasets", f"{names}\n{names}\n")


def test_a_csv_that_says_it_has_no_header_is_refused(api):
    kind = {"Content-Type": "text/csv; header=absent"}
    api.refused(422, "header=absent", "POST", "/v1/datasets", CLEAN, kind)
