import gc
import importlib.metadata
import os
import signal
import threading
import time

import jiwer
import pytest
import seqeval.metrics

import ohun
from conftest import BARE, LINES, MARKED, command, command_json

TOY = ["ọkọ̀ náà ti dé", "ọkọ mi ti dé", "mo lọ sí oko"] * 5
TOKENS, TAGS = [["Ade", "lo"], ["si", "Eko"]] * 5, [["B-PER", "O"], ["O", "B-LOC"]] * 5


def test_results_are_those_of_the_command_line(tmp_path):
    assert ohun.restore(BARE, lang="yor") == MARKED
    assert ohun.restore(iter(LINES), "Yorùbá") == command("restore", "-l", "yor")
    assert ohun.tag(LINES, lang="yor") == command_json("tag", "-l", "yor")
    assert ohun.strip(TOY, tones_only=True) == command(
        "strip", "-l", "yor", "--tones-only", lines=TOY
    )
    assert ohun.normalize(LINES) == command("normalize", "-l", "yor")

    lexicon = tmp_path / "house.txt"
    lexicon.write_text("Adè\n!oko\n", encoding="utf-16")
    options = ["--lexicon", lexicon, "--min-confidence", "0.9", "--syllables", "--pin", "1:0-4"]
    for entries in (lexicon, ["Adè", "!oko"]):
        restorer = ohun.Restorer("yor", lexicon=entries, min_confidence=0.9, syllables=True)
        expected = command_json("restore", "-l", "yor", *options)
        assert restorer.annotate(LINES, [[(0, 4)], [], [], []]) == expected
    assert ohun.Restorer("ara", pausal=True)("قرأ الكتاب.").endswith("بْ.")


def test_offsets_slice_python_strings():
    text = "\r\n".join(LINES)
    tagging = ohun.tag(text)
    assert [entity["text"] for entity in tagging.entities] == ["Ade", "Ibadan"]
    assert all(text[t["start"] : t["end"]] == t["text"] for t in tagging.entities + tagging.tokens)
    words = ohun.Restorer("yor").annotate(text)["words"]
    assert all(text[word["start"] : word["end"]] == word["input"] for word in words)
    text = "😀 Àwọn òmò náà ti lọ.\nÀwọn òmò náà ti dé."
    assert [text[f["start"] : f["end"]] for f in ohun.Restorer("yor").check(text)] == ["òmò"] * 2


def test_a_notebook_gets_highlights_and_no_markup_from_the_text():
    page = ohun.tag("<img src=x onerror=alert(1)> Ade lo si ilu Ibadan.")._repr_html_()
    assert "<img" not in page and "&lt;img" in page
    assert ">Ibadan<small" in page


@pytest.mark.parametrize("call", [ohun.restore, ohun.tag, ohun.strip, ohun.normalize])
@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (["a", None], TypeError, r"text\[1\] must be str, not NoneType"),
        (["a", "b", b"c"], TypeError, r"text\[2\] must be str, not bytes"),
        (b"ile", TypeError, "text must be str or a list of str, not bytes"),
        (None, TypeError, "not NoneType"),
        (["a", "\ud800"], ValueError, r"text\[1\] holds a lone surrogate"),
    ],
)
def test_a_bad_item_is_named(call, text, error, message):
    with pytest.raises(error, match=message):
        call(text)


def test_errors_are_the_usual_exceptions(tmp_path):
    (tmp_path / "cut.ohun").write_bytes(b"OHUNMODL")
    for make, error, message in [
        (lambda: ohun.restore("a", lang="xx"), ValueError, "the known ones are yor"),
        (lambda: ohun.Restorer(model=tmp_path / "gone"), FileNotFoundError, "gone"),
        (lambda: ohun.Restorer(model=tmp_path / "cut.ohun"), ValueError, "cut.ohun"),
        (lambda: ohun.Restorer("ibo", model=ohun.Model.builtin("yor")), ValueError, "not Igbo"),
        (lambda: ohun.Restorer("yor", min_confidence=90), ValueError, "from 0 to 1"),
        (lambda: ohun.Restorer("yor").annotate("ile", [(0, 9)]), ValueError, "pin from 0 to 9"),
        (lambda: ohun.Tagger("ara"), ValueError, "cannot tag"),
        (lambda: ohun.score_tags([["O"]], [["O", "O"]]), ValueError, r"y_true\[0\]"),
        (lambda: ohun.score_tags(["O"], ["O"]), TypeError, r"y_true\[0\] must be a list"),
    ]:
        with pytest.raises(error, match=message):
            make()


def test_scorers_take_what_jiwer_and_seqeval_take():
    gold, output = [MARKED, "mo lọ"], [MARKED, "mo lo o"]
    assert ohun.score_marks(gold, output, "yor")["wer"] == pytest.approx(jiwer.wer(gold, output))
    assert ohun.score_marks(MARKED, MARKED)["word_accuracy"] == 1
    gold, output = [["B-LOC", "I-LOC"], ["B-PER"]], [["I-LOC", "I-LOC"], ["O"]]
    assert ohun.score_tags(gold, output)["f1"] == pytest.approx(
        seqeval.metrics.f1_score(gold, output)
    )
    assert ohun.score_tags(gold, output, strict=True)["f1"] == 0
    assert ohun.score_tags([["SCONJ", "NOUN"]], [["CCONJ", "NOUN"]])["f1"] == 0.5


def test_training_gives_the_model_that_the_command_line_gives(tmp_path):
    epochs = []
    model = ohun.train_restorer(
        TOY, "yor", epochs=30, progress=lambda *news: epochs.append(news[0])
    )
    assert epochs == list(range(1, 31))
    (tmp_path / "toy.txt").write_text("\n".join(TOY), encoding="utf-8")
    options = ["--train", tmp_path / "toy.txt", "--out", tmp_path / "m.ohun", "--epochs", "30"]
    command("train", "restorer", "-l", "yor", *options, lines=[])
    assert ohun.Restorer(model=model).annotate(LINES) == command_json("restore", "-m", options[3])

    ohun.train_tagger(TOKENS, TAGS, base=model, dev=(TOKENS, TAGS)).save(tmp_path / "both.ohun")
    [tagging] = ohun.Tagger(model=tmp_path / "both.ohun").tag_tokens([["si", "Eko"]])
    assert [(entity["text"], entity["label"]) for entity in tagging.entities] == [("Eko", "LOC")]


def test_an_exception_from_the_progress_function_ends_training():
    with pytest.raises(ZeroDivisionError):
        ohun.train_restorer(TOY, "yor", epochs=10**6, progress=lambda *_: 1 / 0)


@pytest.mark.parametrize(
    "work",
    [
        lambda: ohun.restore([BARE] * 3_000_000),
        lambda: ohun.tag(f"{BARE} " * 3_000_000),
        lambda: ohun.train_tagger(TOKENS, TAGS, epochs=10**7),
    ],
)
def test_other_threads_run_meanwhile_and_ctrl_c_ends_long_work(work):
    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Each would take minutes. The timer can only fire if the GIL is free.
    started = time.monotonic()
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work()
    assert time.monotonic() - started < 30
    assert ohun.restore(BARE) == MARKED


@pytest.mark.parametrize("collecting", [False, True])
def test_the_garbage_collector_is_left_as_it_was(collecting):
    (gc.enable if collecting else gc.disable)()
    assert ohun.Restorer("yor").annotate(BARE)["text"] == MARKED
    assert gc.isenabled() == collecting


def test_the_wheel_needs_nothing_else():
    assert not importlib.metadata.requires("ohun")
    assert command("--version", lines=[]) == [f"ohun {ohun.__version__}"]
