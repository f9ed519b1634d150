import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from scenes import boxed_scenes, png

import ocellus

PICTURES, BOXES = boxed_scenes(4, seed=1)


def test_it_finds_the_objects_of_an_unseen_picture(detector: ocellus.Model) -> None:
    found = detector.detect(PICTURES[0])
    assert (detector.task, detector.classes, list(found.labels)) == ("detector", ["ring"], ["ring", "ring"])
    boxes = sorted([it.x, it.y, it.width, it.height] for it in found)
    np.testing.assert_allclose(boxes, [box[1:] for box in BOXES[0]], atol=5)
    assert detector.detect(png(PICTURES[0])) == found
    assert detector.detect(PICTURES[0], threshold=1).boxes.shape == (0, 4)


def test_a_batch_becomes_a_frame_with_a_row_per_object(detector: ocellus.Model) -> None:
    found = detector.detect([np.zeros_like(PICTURES[0]), *PICTURES])
    assert found[1:] == [detector.detect(picture) for picture in PICTURES]
    frame = found.to_frame()
    assert list(frame) == ["picture", "label", "score", "x", "y", "width", "height"]
    assert list(frame["picture"]) == [1, 1, 2, 2, 3, 3, 4, 4]


def test_it_is_evaluated_on_memory_and_on_files(detector: ocellus.Model, tmp_path: Path) -> None:
    rows = ["image,label,x,y,width,height"]
    for index, (picture, boxes) in enumerate(zip(PICTURES, BOXES, strict=True)):
        (tmp_path / f"{index}.png").write_bytes(png(picture))
        rows += [f"{index}.png,{','.join(map(str, box))}" for box in boxes]
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    score = detector.evaluate(PICTURES, boxes=BOXES).score
    assert score and score > 0.9
    assert detector.evaluate(tmp_path / "boxes.csv").score == score


def test_it_survives_a_pickle(detector: ocellus.Model) -> None:
    copy, found = pickle.loads(pickle.dumps((detector, detector.detect(PICTURES))))
    assert copy.detect(PICTURES) == found


def test_a_model_refuses_another_task(detector: ocellus.Model, classifier: ocellus.Model) -> None:
    with pytest.raises(TypeError, match="not a classifier"):
        detector.predict(PICTURES[0])
    with pytest.raises(TypeError, match="not a detector"):
        classifier.detect(PICTURES[0])
    with pytest.raises((TypeError, ValueError), match="classifier"):
        detector.evaluate(PICTURES, ["ring"] * 4)


@pytest.mark.parametrize(
    "option", [{"threshold": 2}, {"min_size": float("nan")}, {"min_size": 50, "max_size": 9}]
)
def test_a_bad_option_is_refused(detector: ocellus.Model, option: dict[str, Any]) -> None:
    with pytest.raises(ValueError, match=r"threshold|size"):
        detector.detect(PICTURES[0], **option)


@pytest.mark.parametrize(
    ("box", "words"), [((1, 2, 3, 4), r"a box is \(label"), (("ring", 1, 2, 3, np.nan), "finite")]
)
def test_a_bad_box_is_refused(box: Any, words: str) -> None:
    with pytest.raises(ValueError, match=words):
        ocellus.train(PICTURES, boxes=[[box]] * 4, pretrained=False)
