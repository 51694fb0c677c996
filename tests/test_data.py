import collections

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrctl_jax import InputError, Schema
from mrctl_jax.data import synthetic
from mrctl_jax.data.batches import Batches, Pairs
from mrctl_jax.data.codec import pad
from mrctl_jax.data.corpus import hold_out
from mrctl_jax.data.phrasebook import Phrasebook
from mrctl_jax.data.tables import read_rows
from mrctl_jax.data.words import delexicalize, lexicalize
from mrctl_jax.special_tokens import END, START

MR, TEXT = "name[Café £], food[Thai]", 'A "good" place, they say.'
QUOTED = '"A ""good"" place, they say."'


@pytest.mark.parametrize(
    "text",
    [
        "Ash isn't cheap (£20-25), but it's near St. Ives; try it!",
        'They call Ash "the best", at $5 or 10% off.',
        "Ash's food suits kids' tastes: is that so?",
    ],
)
def test_spacing_and_punctuation_survive_tokenising(text):
    copied = {"name": "Ash", "near": "St. Ives"}
    assert lexicalize(delexicalize(text, copied), copied) == text


@given(st.text(min_size=1))
def test_any_name_comes_back_unchanged(name):
    text = lexicalize(["Try", "<name>", "by", "<near>", "today"], {"name": name, "near": "<name>"})
    assert text == f"Try {name} by <name> today"


def test_names_are_whole_words_and_longer_ones_win():
    words = delexicalize("mill is by the MILL POND, Miller.", {"name": "Mill", "near": "Mill Pond"})
    assert words == ["<name>", "is", "by", "the", "<near>", ",", "Miller", "."]


def test_a_text_cannot_spell_a_placeholder():
    assert "<name>" not in delexicalize("<name> is a pub.", {"name": "Ash"})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", f'mr,text\n"{MR}",{QUOTED}\n'),
        ("excel.csv", f"\ufeffMR;Ref\r\n{MR};{QUOTED}\r\n;\r\n"),
        ("titled.csv", f'My texts,,\n\nid, Output ,mr\n\n1,{QUOTED}, "{MR}"\n'),
        ("raw.tsv", f"MR\toutput\r{MR}\t{TEXT}\r"),
        ("single.tsv", f"MR\toutput\n'{MR}'\t'{TEXT}'\n"),
        ("rows.jsonl", f'\n{{"MR": "{MR}", "text": "A \\"good\\" place, they say."}}\n'),
        ("rows.json", f'[{{"mr": "{MR}", "ref": "A \\"good\\" place, they say."}}]'),
    ],
)
def test_tables_read_the_same_however_they_were_saved(write, name, content):
    [row] = read_rows(write(name, content), with_text=True)
    assert (row.mr, row.text, row.problem) == (MR, TEXT, None)


@pytest.mark.parametrize("content", ["{}\n\n", '"{}"', "mr\n{}\n", 'mr\n"{}"'])
def test_mrs_alone_need_neither_header_nor_quotes(write, content):
    mr = "name[Ash,Elm;  Oak], food[Thai]"
    assert [row.mr for row in read_rows(write("plans.csv", content.format(mr)))] == [mr]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("mr,text\n", "no rows"),
        ('plan,text\n"a[b], c[d]",y\n', "no column named mr"),
        ("mr\nname[A]\n", "needs the columns mr and text"),
        ("mr,text,text\na,b,c\n", "two columns named text"),
        ('mr,text\nname[A],ok\nname[B],"open\nname[C],lost\n', "line 3"),
    ],
)
def test_unusable_files_are_explained(write, content, message):
    with pytest.raises(InputError, match=message):
        read_rows(write("table.csv", content), with_text=True)


def test_unquoted_commas_are_a_problem_and_not_a_shorter_mr(write):
    [row] = read_rows(write("table.csv", f"mr,text\n{MR},Fine.\n"))
    assert "more cells" in row.problem


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 30)), min_size=1), st.integers(1, 7))
def test_an_epoch_has_each_example_once_and_whole_in_few_shapes(lengths, size):
    sides = [[[i + 1] * pair[side] for i, pair in enumerate(lengths)] for side in (0, 1)]
    batches = Batches.of(Pairs(pad(sides[0], 9), pad(sides[1], 30)), size, shapes=3)
    epoch = list(batches.epoch([0]))
    seen = [
        (source[0], np.count_nonzero(source), np.count_nonzero(target))
        for batch in epoch
        for source, target in zip(*batch, strict=True)
        if source[0]
    ]
    assert sorted(seen) == [(i + 1, *pair) for i, pair in enumerate(lengths)]
    assert len({(batch.source.shape, batch.target.shape) for batch in epoch}) <= 3
    assert len(epoch) == len(batches)


@given(st.lists(st.lists(st.integers(3, 7), max_size=9), min_size=1))
def test_phrases_spell_out_to_the_words_that_they_replaced(texts):
    rows = pad([[START, *text, END] for text in texts * 10], 11)
    book = Phrasebook.learn(rows, words=8, most=6)
    contracted = book.contract(rows)
    assert (np.count_nonzero(contracted) < np.count_nonzero(rows)) == bool(book.merges)
    for row, words in zip(rows, book.spellings[contracted], strict=True):
        assert words[words > 0].tolist() == row[row > 0].tolist()


def test_the_development_set_is_seeded_and_shares_no_mr_with_training():
    examples = synthetic.make(3000, seed=0)["train"]
    schema, (train, held) = Schema.learn(examples), hold_out(examples)
    mrs = [{frozenset(schema.anonymous(e.plan)) for e in split} for split in (train, held)]
    assert held and mrs[0].isdisjoint(mrs[1])
    assert sorted(train + held, key=str) == sorted(examples, key=str)
    assert hold_out(examples) == (train, held)


@pytest.mark.corpus
def test_the_e2e_development_set_is_balanced(e2e):
    held = hold_out(e2e["train"])[1]
    sizes = collections.Counter(len(example.plan.facts) for example in held)
    values = collections.Counter(str(fact) for example in held for fact in example.plan.facts)
    assert all(280 <= sizes[facts] <= 300 for facts in range(3, 8))
    assert min(values[f"eatType[{kind}]"] for kind in ("pub", "restaurant", "coffee shop")) > 150
