import csv
import json
import shutil
import zipfile

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from mrctl_jax.evaluation.metrics import ptb
from mrctl_jax.evaluation.scores import compare, score

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Java is not on the PATH")

AWKWARD = [
    ('"Ash" (a pub) isn\'t cheap: £20-£25!', ["Ash [the pub] can't be cheap, at £20-25.", "Ash."]),
    ("It's kid-friendly -- and/or not...", ["It\u2019s “kid friendly” — e.g. at 5 p.m., No. 5."]),
    ("Pub", ["A pub.", "The pub by St. John's {river}.", "We cannot; it's 4.5-star, 5/5."]),
    ("B&B's $5.50 café is 50% off.Go", ["The B&B café is 50 % off: $5.50, in the centre., yes?!"]),
    ("the same few words", ["The same few words."]),
]
OUTPUTS, REFERENCES = map(list, zip(*AWKWARD, strict=True))
TEXTS = st.lists(st.sampled_from("abcde"), min_size=1, max_size=9).map(" ".join)

GROUPED = (
    "mr,ref\nname[A],A is a pub.\nname[B],B is near the old river.\nname[A],A is a good pub.\n"
)
LINES = "A is a fine pub.\nB is near the river.\n"


def coco(texts):
    return PTBTokenizer().tokenize({i: [{"caption": t} for t in ts] for i, ts in enumerate(texts)})


@pytest.mark.java
@needs_java
def test_awkward_text_scores_as_in_the_coco_tools():
    outputs, references = coco([[text] for text in OUTPUTS]), coco(REFERENCES)
    assert [[" ".join(ptb.tokenize(t)) for t in texts] for texts in REFERENCES] == [
        *references.values()
    ]
    scores = score(OUTPUTS, REFERENCES)
    for name, tool in {"METEOR": Meteor(), "ROUGE_L": Rouge(), "CIDEr": Cider()}.items():
        assert scores[name] == pytest.approx(tool.compute_score(references, outputs)[0], abs=1e-9)


@settings(max_examples=40)
@given(st.lists(st.tuples(TEXTS, st.lists(TEXTS, min_size=1, max_size=3)), min_size=1, max_size=5))
def test_random_text_scores_as_in_the_coco_tools(segments):
    outputs, references = zip(*segments, strict=True)
    scores = score(outputs, references, with_meteor=False)
    theirs = dict(enumerate(references)), {i: [text] for i, text in enumerate(outputs)}
    assert scores["ROUGE_L"] == pytest.approx(Rouge().compute_score(*theirs)[0])
    assert scores["CIDEr"] == pytest.approx(Cider().compute_score(*theirs)[0])


def test_accents_are_the_same_however_they_are_encoded():
    assert score(["a cafe\u0301 by us"], [["a café by us"]], with_meteor=False)["ROUGE_L"] == 1


def test_bleu_is_sacrebleus():
    streams = [[texts[i] if i < len(texts) else None for texts in REFERENCES] for i in range(3)]
    expected = sacrebleu.corpus_bleu(OUTPUTS, streams, lowercase=True).score / 100
    assert score(OUTPUTS, REFERENCES, with_meteor=False)["BLEU"] == pytest.approx(expected)


@pytest.mark.java
@needs_java
def test_line_breaks_and_empty_outputs_do_not_upset_meteor():
    references = [["a good\r\npub ||| here"], ["near the river"], ["..."]]
    broken = score(["a good\npub", "", "x"], references)
    assert 0 < broken["METEOR"] < 1
    assert len(broken.statistics["METEOR"]) == 3


@pytest.fixture
def scored(mrctl, write):
    def run(references, outputs, *more):
        files = (
            "--references",
            write("references.txt", references),
            "--outputs",
            write("o.txt", outputs),
        )
        return mrctl("score", *files, "--format=json", *(more or ["--no-meteor"]))

    return run


def test_without_java_meteor_is_unavailable_and_not_replaced(scored, monkeypatch):
    monkeypatch.setenv("PATH", "")
    report = json.loads(scored(GROUPED, LINES, "--seed=0").out)
    assert report["METEOR"] is None and "Java" in report["unavailable"]["METEOR"]
    assert report["BLEU"] > 0 and "METEOR" not in report["signature"]


@pytest.mark.parametrize(
    "references",
    [
        GROUPED.replace(",", "\t"),
        GROUPED.replace(",", "\t").partition("\n")[2],
        "A is a pub.\r\nA is a good pub.\r\n \r\n\r\nB is near the old river.\r\n\r\n",
    ],
)
@pytest.mark.parametrize(
    "outputs", [LINES + "\n", 'name[A]\tA is a fine pub.\n"name[B]"\t"B is near the river."']
)
def test_every_layout_gives_the_same_scores(scored, references, outputs):
    assert scored(references, outputs) == scored(GROUPED, LINES)


def test_outputs_are_matched_by_mr(scored):
    outputs = 'MR\toutput\nName [b]\t"B is near\nthe river."\nname[A]\tA is a fine pub.\n'
    assert scored(GROUPED, outputs) == scored(GROUPED, LINES)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ("one\n", "has 1 lines, but 2 outputs are needed"),
        ("", "is empty"),
        ("mr\toutput\nname[A]\tx\n", "no output for 1 of the MRs, such as name[B]"),
        ("mr\toutput\nname[C]\tx\n", "line 2: there is no reference for name[C]"),
    ],
)
def test_unequal_counts_are_named(scored, outputs, message):
    assert scored(GROUPED, outputs).refused(message)


def test_an_empty_output_counts_and_is_named(scored):
    outcome = scored(GROUPED, "\nB is near the old river.\n")
    assert json.loads(outcome.out)["ROUGE_L"] == 0.5
    assert "1 empty outputs" in outcome.err


def test_the_bootstrap_finds_a_real_difference_and_no_other():
    references = [[f"place {i} is a pub near mill {i % 7}"] for i in range(60)]
    good = [
        texts[0].replace("a pub", "a bar" if i % 4 else "a pub")
        for i, texts in enumerate(references)
    ]
    better, worse = (
        score(outputs, references, with_meteor=False) for outputs in (good, [t[:12] for t in good])
    )
    for metric, found in compare(better, worse, samples=200).items():
        assert found["p_value"] < 0.01 and found["difference_interval"][0] > 0
        assert found["interval"][0] <= better[metric] <= found["interval"][1]
    assert {found["p_value"] for found in compare(better, better, samples=50).values()} == {1}


def test_the_command_compares_two_systems(scored, write):
    outcome = scored(GROUPED, LINES, "--no-meteor", "--baseline", write("b.txt", "A.\nB is.\n"))
    assert json.loads(outcome.out)["comparison"]["BLEU"]["difference"] > 0


@pytest.mark.corpus
@pytest.mark.java
@needs_java
@pytest.mark.parametrize("system", ["tgen", "slug", "chen", "sheff2", "tuda", "forge3"])
def test_the_official_scores_are_reproduced(mrctl, corpora, tmp_path, system):
    with zipfile.ZipFile(corpora / "e2e_original" / "e2e-dataset.zip") as archive:
        references = archive.extract("e2e-dataset/testset_w_refs.csv", tmp_path)
    outputs = corpora / "e2e_systems" / f"{system}.tsv"
    ours = json.loads(
        mrctl("score", "--references", references, "--outputs", outputs, "--format=json").out
    )
    table = csv.DictReader(outputs.with_name("official_scores.csv").read_text().splitlines())
    [official] = [row for row in table if row.pop("system") == system]
    for metric, value in official.items():
        assert ours[metric] == pytest.approx(float(value), abs=0.0005), metric
