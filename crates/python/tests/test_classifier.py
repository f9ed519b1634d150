import html
import logging
import pickle
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image
from scenes import NETWORK, png, stripes, write_classes

import ocellus

PICTURES, LABELS = stripes(12, seed=1)
PICTURE = PICTURES[0]


def test_it_labels_unseen_pictures(classifier: ocellus.Model) -> None:
    predictions = classifier.predict(list(PICTURES))
    assert [it.label for it in predictions] == LABELS
    assert (classifier.task, classifier.classes) == ("classifier", ["across", "down"])
    assert predictions[1].score == predictions[1].probabilities["down"] > 0.5


def test_every_form_of_a_picture_gets_one_answer(classifier: ocellus.Model, tmp_path: Path) -> None:
    (path := tmp_path / "a.png").write_bytes(png(PICTURE))
    upside_down = Image.fromarray(PICTURE[::-1, ::-1])
    upside_down.getexif()[0x0112] = 3
    forms: list[Any] = [
        path,
        str(path),
        png(PICTURE),
        bytearray(png(PICTURE)),
        Image.open(path),
        Image.open(path).convert("RGBA"),
        upside_down,
        np.asfortranarray(PICTURE),
        PICTURE[..., ::-1].copy()[..., ::-1],
        PICTURE / 255,
        PICTURE.astype(np.uint16) * 257,
        (PICTURE.astype(np.uint16) * 257).astype(">u2"),
    ]
    expected = classifier.predict(PICTURE)
    assert [classifier.predict(form) for form in forms] == [expected] * len(forms)
    assert classifier.predict(forms) == [expected] * len(forms)


def test_every_form_of_a_batch_gets_the_answers_of_its_pictures(classifier: ocellus.Model) -> None:
    expected = [classifier.predict(picture) for picture in PICTURES]
    for batch in (PICTURES, PICTURES / 255, tuple(PICTURES), iter(PICTURES), np.asfortranarray(PICTURES)):
        assert classifier.predict(batch) == expected
    grey = PICTURES[..., 0]
    assert classifier.predict(grey) == [classifier.predict(Image.fromarray(picture)) for picture in grey]
    assert classifier.predict([]) == classifier.predict(PICTURES[:0]) == []


def test_predictions_become_arrays_and_a_frame(classifier: ocellus.Model, tmp_path: Path) -> None:
    predictions = classifier.predict(write_classes(tmp_path, PICTURES, LABELS))
    frame = predictions.to_frame()
    assert list(frame) == ["path", "label", "score", "familiarity", "p_across", "p_down"]
    assert [Path(path).parent.name for path in frame["path"]] == list(frame["label"]) == sorted(LABELS)
    np.testing.assert_array_equal(predictions.probabilities.max(axis=1), predictions.scores)
    assert classifier.predict([]).to_frame().shape == (0, 5)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_a_batch(classifier: ocellus.Model, tmp_path: Path, kind: str) -> None:
    folder = write_classes(tmp_path / "data", PICTURES, LABELS)
    assert classifier.predict(shutil.make_archive(str(folder), kind, folder)) == classifier.predict(folder)


def test_a_model_survives_a_file_and_a_pickle(classifier: ocellus.Model, tmp_path: Path) -> None:
    classifier.save(tmp_path / "m.ocellus")
    expected = classifier.predict(PICTURES)
    assert ocellus.load(tmp_path / "m.ocellus").predict(PICTURES) == expected
    copy, predictions = pickle.loads(pickle.dumps((classifier, expected)))
    assert copy.predict(PICTURES) == predictions == expected
    assert (copy.report, predictions.classes) == (classifier.report, classifier.classes)


def test_training_writes_files_only_where_asked(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    write_classes(tmp_path / "data", *stripes(30, seed=0))
    model = ocellus.train("data", pretrained=False, effort="quick")
    assert [path.name for path in tmp_path.iterdir()] == ["data"]
    written = ocellus.train("data", pretrained=False, effort="quick", out="run")
    assert written.report and written.report.html == Path("run/report.html").read_text()
    assert ocellus.load("run/model.ocellus").predict(PICTURES) == model.predict(PICTURES)


def test_evaluation_counts_the_mistakes(classifier: ocellus.Model, tmp_path: Path) -> None:
    labels = [LABELS[1], LABELS[0], *LABELS[2:]]
    assert classifier.evaluate(PICTURES, labels).score == pytest.approx(10 / 12)
    assert classifier.evaluate(write_classes(tmp_path, PICTURES, labels)).score == pytest.approx(10 / 12)


def test_a_label_stays_text_in_a_notebook(tmp_path: Path) -> None:
    pictures, labels = stripes(20, seed=0)
    markup = '"><b>bold</b>'
    labels = [markup if label == "down" else label for label in labels]
    model = ocellus.train(pictures, labels, pretrained=False, effort="quick")
    frame = re.fullmatch('<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', model._repr_html_())
    assert frame
    model.save(tmp_path / "m.ocellus")
    for page in (html.unescape(frame[1]), ocellus.load(tmp_path / "m.ocellus")._repr_html_()):
        assert "&lt;b&gt;bold" in page and "<b>bold" not in page


def test_embeddings_are_rows(network_classifier: ocellus.Model) -> None:
    for embed in (network_classifier.embed, lambda pictures: ocellus.embed(pictures, NETWORK)):
        rows = embed(PICTURES)
        assert rows.dtype == np.float32 and len(np.unique(rows, axis=0)) == len(PICTURES)
        np.testing.assert_array_equal(embed(PICTURE), rows[0])
        assert embed([]).shape == (0, rows.shape[1])


def test_warnings_go_to_the_log(caplog: pytest.LogCaptureFixture) -> None:
    with caplog.at_level(logging.INFO, "ocellus"):
        ocellus.train(*stripes(12, seed=0, side=96), effort="quick")
    warnings = [it.message for it in caplog.records if it.levelno == logging.WARNING]
    assert any("without the pretrained network" in line for line in warnings)
    assert any(" took " in it.message for it in caplog.records)


@pytest.mark.parametrize(
    ("picture", "kind", "words"),
    [
        ("missing.png", FileNotFoundError, "missing.png"),
        (b"text", ValueError, "not a JPEG"),
        ([PICTURE, b"text"], ValueError, "picture 1: the content"),
        (None, TypeError, "not NoneType"),
        ([[1, 2], [3, 4]], TypeError, "not list"),
        (np.zeros(5, np.uint8), ValueError, "height x width"),
        (np.zeros((0, 4, 3), np.uint8), ValueError, "no pixels"),
        (np.zeros((2, 8, 8, 7), np.uint8), ValueError, "1 to 4 channels"),
        ([np.zeros((8, 8, 7), np.uint8)], ValueError, "1 to 4 channels"),
        (np.zeros((1, 1, 8, 8, 3), np.uint8), ValueError, "height x width"),
        (np.broadcast_to(np.uint8(0), (10**6, 10**6)), ValueError, "the limit is"),
        (PICTURE.transpose(2, 0, 1), ValueError, "channels first"),
        (PICTURE.astype(np.int64), TypeError, "not int64"),
        (PICTURE.astype(float), ValueError, "from 0 to 1"),
        (np.full((8, 8), np.nan), ValueError, "from 0 to 1"),
    ],
)
def test_a_bad_picture_is_refused(classifier: ocellus.Model, picture: Any, kind: Any, words: str) -> None:
    with pytest.raises(kind, match=words):
        classifier.predict(picture)


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"labels": None}, TypeError, "`labels`"),
        ({"labels": LABELS[1:]}, ValueError, "12 pictures and 11 labels"),
        ({"labels": [None] * 12}, ValueError, "a label is"),
        ({"labels": ["one"] * 12}, ValueError, "class"),
        ({"data": [], "labels": []}, ValueError, "pictures"),
        ({"data": "missing", "labels": None}, FileNotFoundError, "check the path"),
        ({"effort": "quik"}, ValueError, "did you mean `quick`"),
        ({"seed": -1}, ValueError, "`seed`"),
        ({"threshold": "best"}, ValueError, "f1, fpr=RATE"),
        ({"positive": "sideways"}, ValueError, "sideways"),
        ({"backgrounds": "empty"}, TypeError, "`backgrounds`"),
        ({"memory": 1000}, MemoryError, "budget"),
        ({"pretrained": True}, OSError, "cannot download"),
    ],
)
def test_bad_training_is_refused(arguments: dict[str, Any], kind: Any, words: str) -> None:
    usual: dict[str, Any] = {"data": PICTURES, "labels": LABELS, "pretrained": False}
    with pytest.raises(kind, match=words):
        ocellus.train(**usual | arguments)


def test_a_file_that_is_no_model_is_refused() -> None:
    with pytest.raises(ValueError, match="not an Ocellus file"):
        ocellus.load(__file__)
