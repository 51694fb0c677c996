import csv
import datetime
import io
import json
import zipfile

import hypothesis
import hypothesis.strategies as st
import openpyxl
import pyarrow.parquet
import pytest

from mrctl_jax import Fact, InputError, Plan, Triple
from mrctl_jax.data.export import table_writer
from mrctl_jax.data.sources import read_corpus
from mrctl_jax.data.tables import read_rows

HEADER = ["name", "price", "rooms", "garden", "text"]
CELLS = [
    ["Café Io", "£1,200", 3, True, "Café Io costs £1,200; it has 3 rooms and a garden."],
    ["The Mill", "£90", None, False, 'The "Mill" costs £90, with no garden.'],
]
EXPECTED = [
    ("name[Café Io], price[£1,200], rooms[3], garden[yes]", CELLS[0][-1]),
    ("name[The Mill], price[£90], garden[no]", CELLS[1][-1]),
]
XML = """<benchmark><entries><entry>
<modifiedtripleset><mtriple>Io_(moon) | orbits | Jupiter</mtriple></modifiedtripleset>
<lex>Io orbits Jupiter.</lex><lex><text>Jupiter is orbited by Io.</text></lex>
</entry></entries></benchmark>"""


def pairs(path):
    return [(row.mr, row.text) for row in read_rows(path, with_text=True)]


def separated(separator, above=""):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([HEADER, CELLS[0], [], CELLS[1]])
    return above + text.getvalue()


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("above", ["", "Listings, March\r\n\r\n"])
def test_a_column_for_each_attribute_however_it_was_saved(write, separator, encoding, above):
    assert pairs(write("a.csv", separated(separator, above).encode(encoding))) == EXPECTED


def test_typed_formats_give_the_same_rows(write, tmp_path):
    records = [dict(zip(HEADER, cells, strict=True)) for cells in CELLS]
    book = openpyxl.Workbook()
    for row in (["A title"], [], HEADER, *CELLS):
        book.active.append(row)
    book.create_sheet("Notes").append(["Ask Jo"])
    book.save(tmp_path / "a.xlsx")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), tmp_path / "a.parquet")
    write("a.json", json.dumps(records, indent=1))
    write("a.jsonl", "\n".join(map(json.dumps, records)))
    for suffix in ("xlsx", "parquet", "json", "jsonl"):
        assert pairs(tmp_path / f"a.{suffix}") == EXPECTED


def test_a_workbooks_dates_and_percentages_read_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "opened", "share", "size"])
    book.active.append([7, datetime.datetime(2020, 3, 1), 0.07, 1e16])
    book.active["C2"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    [row] = read_rows(tmp_path / "a.xlsx")
    assert row.mr == "opened[2020-03-01], share[7%], size[10000000000000000]"


def test_what_programs_and_people_add_to_a_table_is_no_fact(write):
    rows = read_rows(
        write("a.csv", "```\nname,rooms,score\nIo,3.0,4.0\nAl,,4.5\nJo,1.0,n/a\nTotal,4.0,\n")
    )
    assert [row.mr for row in rows[:3]] == [
        "name[Io], rooms[3], score[4.0]",
        "name[Al], score[4.5]",
        "name[Jo], rooms[1]",
    ]
    assert "totals" in rows[3].problem


def test_triples_come_from_xml_and_json(write):
    mr = "[Io_(moon)] orbits[Jupiter]"
    assert [row.mr for row in read_rows(write("a.xml", XML))] == [mr]
    assert pairs(write("a.xml", XML)) == [
        (mr, "Io orbits Jupiter."),
        (mr, "Jupiter is orbited by Io."),
    ]
    lines = '{"triples": [["Io_(moon)", "orbits", "Jupiter"]]}\n{"triples": [["a", "b"]]}'
    good, bad = read_rows(write("a.jsonl", lines))
    assert (good.mr, bad.problem) == (mr, "each triple must be [subject, predicate, object]")
    assert read_rows(write("mrs", f"{mr}\n"))[0].mr == mr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"PK\3\4 broken", "not a readable xlsx"),
        ("a.parquet", b"PAR1 broken", "not a readable Parquet"),
        ("a.xml", b"<?xml version='1.0'?><a/>", "no entry"),
        ("a.csv", b"size,Size,text\n1,2,a", "two columns named size"),
        ("a.csv", b'meaning,text\n"a[b], c[d]",e', "no column named mr"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0\0", "not text"),
    ],
)
def test_an_unusable_file_names_its_fault(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_rows(write(name, content))


def test_no_cell_is_lost_or_misread_in_silence(write):
    rows = read_rows(write("a.csv", "name,,text\nIo,big,a\nx] size[9,,b\nIo,,c\n"))
    assert "no name" in rows[0].problem and "brackets" in rows[1].problem and not rows[2].problem


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"])
def test_written_text_stays_text(tmp_path, suffix):
    texts, path = ["=1+1", "-5 °C", "'=quoted", "@é\nline"], tmp_path / f"out.{suffix}"
    table_writer(path)([{"mr": "a[b]", "text": text} for text in texts])
    assert [text for _, text in pairs(path)] == texts
    if suffix == "xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["B"]} == {"s"}
    if suffix == "csv":
        assert "a[b],'=1+1" in path.read_text("utf-8-sig")


WORDS = st.text("abé £1,.()|_", min_size=1).map(str.strip).filter(bool)
ATTRIBUTES = st.text("abc_", min_size=1)
FACTS = st.builds(Fact, ATTRIBUTES, WORDS | st.just("")) | st.builds(
    Triple, WORDS, ATTRIBUTES, WORDS
)


@hypothesis.given(st.lists(FACTS, min_size=1, max_size=5), st.sampled_from([None, "request_x"]))
def test_the_notation_holds_triples_acts_and_empty_values(facts, act):
    plan = Plan((*[Fact("(act)", act)] * bool(act), *facts))
    assert Plan.parse(str(plan)) == plan
    assert (plan.act, plan.spoken) == (act, tuple(facts))


def test_splits_that_are_made_share_no_mr(write):
    lines = (f'"a[{n % 50}], b[x]",text {n}' for n in range(400))
    corpus = read_corpus(str(write("pairs.csv", "\n".join(["mr,text", *lines]))))
    mrs = [{example.plan for example in split} for split in corpus.values()]
    assert len(mrs) == 3 and all(mrs) and sum(map(len, mrs)) == len(set().union(*mrs)) == 50
    assert sum(map(len, corpus.values())) == 400


def test_splits_are_known_by_their_names(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("x/trainset.csv", "x/dev/latest.csv", "x/test_w_refs.csv"):
            archive.writestr(name, f"mr,ref\na[b],{name}\n")
    corpus = read_corpus(str(tmp_path / "a.zip"))
    assert {name: [text for _, text in split] for name, split in corpus.items()} == {
        "train": ["x/trainset.csv"],
        "validation": ["x/dev/latest.csv"],
        "test": ["x/test_w_refs.csv"],
    }


@pytest.mark.corpus
def test_the_public_corpora_are_read_whole(corpora):
    sizes = {
        "viggo": [5103, 714, 1083],
        "e2e_original": [42061, 4672, 4693],
        "e2e_refined": [40560, 4489, 4555],
    }
    for name, expected in sizes.items():
        corpus = read_corpus(str(corpora / name))
        assert [len(corpus[split]) for split in ("train", "validation", "test")] == expected
    assert len(read_rows(corpora / "webnlg" / "enriched_v1.6" / "en" / "test")) == 1862
    [path] = (corpora / "webnlg" / "release_v3.0" / "en" / "test").glob("*.xml")
    assert len(read_rows(path)) == 1779
