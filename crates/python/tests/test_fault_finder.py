import pickle
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import pytest
from scenes import NETWORK, png, surfaces, write_classes

import ocellus

PICTURES = np.concatenate([surfaces(4, seed=1), surfaces(4, seed=2, faulty=True)])
LABELS = ["good"] * 4 + ["stain"] * 4
FAULTY = PICTURES[-1]


@pytest.fixture(scope="module")
def finder() -> ocellus.Model:
    return ocellus.train(good=surfaces(24, seed=0), pretrained=NETWORK, effort="quick", group="none")


def test_it_tells_faulty_pictures_from_good_ones(finder: ocellus.Model) -> None:
    assert (finder.task, finder.classes) == ("fault finder", ["good", "anomalous"])
    inspections = finder.predict(PICTURES)
    assert list(inspections.labels) == ["good"] * 4 + ["anomalous"] * 4
    assert inspections.anomalies[:4].max() < 1 < inspections.anomalies[4:].min()
    assert list(inspections.to_frame()) == ["label", "anomaly"]
    assert finder.predict(FAULTY) == finder.inspect(png(FAULTY)) == inspections[-1]


def test_the_map_and_the_box_lie_on_the_fault(finder: ocellus.Model) -> None:
    heat = finder.predict(FAULTY).map
    y, x = (np.array(np.unravel_index(heat.argmax(), heat.shape)) + 0.5) / heat.shape * 64
    assert 40 < x < 56 and 8 < y < 24
    fault = finder.detect(FAULTY)[0]
    assert (
        fault.label == "fault"
        and fault.x < x < fault.x + fault.width
        and fault.y < y < fault.y + fault.height
    )
    assert finder.detect(PICTURES[0]) == []


def test_it_is_evaluated_on_memory_and_on_files(finder: ocellus.Model, tmp_path: Path) -> None:
    assert finder.evaluate(PICTURES, LABELS, group="none").score == 1
    assert finder.evaluate(write_classes(tmp_path, PICTURES, LABELS[::-1]), group="none").score == 0


def test_a_folder_of_good_pictures_is_tested_on_its_faulty_ones(tmp_path: Path) -> None:
    write_classes(tmp_path / "train", surfaces(12, seed=0), ["good"] * 12)
    write_classes(tmp_path / "test", PICTURES, LABELS)
    model = ocellus.train(good=tmp_path, pretrained=NETWORK, effort="quick", group="none")
    assert model.report and model.report.score == 1


def test_it_is_exported_as_onnx(finder: ocellus.Model, tmp_path: Path) -> None:
    finder.export(tmp_path / "m.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    assert [output.name for output in session.get_outputs()] == ["anomaly", "map"]


def test_it_survives_a_file_and_a_pickle(finder: ocellus.Model, tmp_path: Path) -> None:
    finder.save(tmp_path / "m.ocellus")
    copy, inspections = pickle.loads(pickle.dumps((finder, finder.predict(PICTURES))))
    assert copy.predict(PICTURES) == ocellus.load(tmp_path / "m.ocellus").predict(PICTURES) == inspections


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"labels": LABELS}, TypeError, "`labels` does not go with `good`"),
        ({"good": []}, ValueError, "pictures"),
        ({"good": FAULTY}, ValueError, "good picture"),
        ({"pretrained": False}, ValueError, "network"),
        ({"threshold": "f1"}, ValueError, "fpr"),
    ],
)
def test_bad_training_is_refused(arguments: dict[str, Any], kind: Any, words: str) -> None:
    usual: dict[str, Any] = {"good": PICTURES[:4], "pretrained": NETWORK}
    with pytest.raises(kind, match=words):
        ocellus.train(**usual | arguments)


def test_bad_use_is_refused(finder: ocellus.Model, classifier: ocellus.Model) -> None:
    with pytest.raises(ValueError, match="picture 1: the content"):
        finder.predict([FAULTY, b"text"])
    with pytest.raises(TypeError, match="not a fault finder"):
        classifier.inspect(FAULTY)
    with pytest.raises(TypeError, match="`ocellus.embed`"):
        finder.embed(FAULTY)
