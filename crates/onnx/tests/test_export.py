"""ONNX Runtime gives the program's own answers. Tiny networks with random weights stand in for real ones."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pytest
from PIL import Image

ROOT = Path(__file__).parents[3]
PROGRAM = os.environ.get("OCELLUS", ROOT / "target/debug/ocellus")
NETWORKS = ROOT / "crates/network/fixtures"
EXAMPLES = ROOT / "crates/onnx/examples"
COLOURS = {"blue": (40, 40, 210), "green": (40, 190, 40), "red": (210, 40, 40)}
EXACT = f"{{ model = '{NETWORKS}/dinov2', precision = 'float32', means = 1 }}"
PLAIN = "['rgb', { resize = [24, 20] }]"


def scene(path: Path, seed: int, colour: str | None, size: tuple[int, int] = (64, 48)) -> str:
    """Saves noise with a square of this colour, and gives that as a row of a box file."""
    random = np.random.default_rng(seed)
    pixels = random.integers(100, 140, (size[1], size[0], 3), dtype=np.uint8)
    side = int(random.integers(12, 24))
    x, y = (int(random.integers(0, length - side)) for length in size)
    if colour:
        pixels[y : y + side, x : x + side] = COLOURS[colour]
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return f"{path},{colour},{x},{y},{side},{side}\n"


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, text=True, check=False)

    def ok(self, *words: str | Path) -> str:
        done = self.run(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def train(self, pipeline: str) -> None:
        (self.folder / "study.toml").write_text(pipeline)
        self.ok("run", "study.toml", "--out", "out")

    def export(self, pipeline: str) -> Any:
        """The session of the pipeline's model `m`."""
        self.train(pipeline)
        self.ok("export", "out/models/m.ocellus", "--to", "m.onnx")
        onnx.checker.check_model(self.folder / "m.onnx", full_check=True)
        return onnxruntime.InferenceSession(self.folder / "m.onnx")

    def answers(self, command: str, *words: str | Path) -> Any:
        return json.loads(self.ok(command, "out/models/m.ocellus", *words, "--format", "json"))

    def outputs(self, session: Any, path: str | Path) -> Any:
        return session.run(None, {"image": np.asarray(Image.open(self.folder / path).convert("RGB"))})

    def classifier(self, steps: str, model: str, prepare: str = PLAIN, classes: int = 3) -> str:
        for seed in range(20 * classes):
            colour = list(COLOURS)[seed % classes]
            scene(self.folder / f"pictures/{colour}/{seed}.png", seed, colour)
        for seed, size in enumerate([(64, 48), (48, 64), (32, 32), (200, 80), (40, 120), (96, 96)]):
            scene(self.folder / f"new/{seed}.png", 100 + seed, list(COLOURS)[seed % 3], size)
        return (
            f"data = {{ source = 'pictures', group = 'none', prepare = {prepare} }}\n"
            f"features.f = {{ steps = [{steps}], prepare = {prepare} }}\n"
            f"models.m = {{ features = 'f', folds = 2, {model} }}"
        )

    def check_classifier(self, pipeline: str, tolerance: float) -> None:
        session = self.export(pipeline)
        classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
        rows = self.answers("predict", "new", "--probabilities")
        ours = np.array([[row["probabilities"][name] for name in classes] for row in rows])
        theirs = np.array([self.outputs(session, row["path"])[0] for row in rows])
        assert np.ptp(ours, axis=0).max() > 3 * tolerance
        np.testing.assert_allclose(theirs, ours, atol=tolerance)


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        "family = 'logistic'",
        "family = 'svm', params.bits = 6",
        "family = 'svm', params.kernel = 'linear'",
        "family = 'svm', params = { kernel = 'poly', coef0 = 1 }",
        "family = 'svm', params.kernel = 'laplacian'",
        "family = 'forest'",
        "family = 'boosting'",
        "family = 'adaboost'",
    ],
)
def test_each_family(project: Project, model: str, classes: int) -> None:
    steps = f"{{ embedding = {EXACT} }}, 'standardize'"
    project.check_classifier(project.classifier(steps, model, classes=classes), 0.02)


@pytest.mark.parametrize(
    "steps",
    [
        f"{{ embedding = {EXACT} }}, 'sqrt', 'unit_length', 'min_max', {{ first = 20 }}, {{ pca = 8 }}",
        f"{{ embedding = {{ model = '{NETWORKS}/dinov2', means = 1 }} }}, {{ balance = 10 }}",
        f"{{ embedding = {{ model = '{NETWORKS}/resnet18' }} }}, {{ balance = 10 }}",
        f"{{ embedding = {{ model = '{NETWORKS}/resnet50', precision = 'float32' }} }}, {{ balance = 10 }}",
    ],
)
def test_each_network_and_transform(project: Project, steps: str) -> None:
    project.check_classifier(project.classifier(steps, "family = 'logistic'"), 0.04)


@pytest.mark.parametrize(
    "prepare",
    [
        "['gray', { resize = [80, 60] }]",
        "['rgb', 'center_crop', { trim = 0.75 }, { resize = [20, 20] }]",
        "['rgb', { resize = [24, 20] }, 'equalize']",
    ],
)
def test_each_preparation(project: Project, prepare: str) -> None:
    steps = f"{{ embedding = {EXACT} }}, 'standardize'"
    project.check_classifier(project.classifier(steps, "family = 'logistic'", prepare), 0.02)


def test_views_and_familiarity(project: Project) -> None:
    augment = "{ copies = 2, mirror = true, shift = 0.1, scale = 0.2, rotate = 15, brightness = 0.2 }"
    model = f"family = 'logistic', augment = {augment}, average_views = 2, familiarity = true"
    pipeline = project.classifier(f"{{ embedding = {EXACT} }}, 'standardize'", model)
    Image.new("RGB", (50, 50), "black").save(project.folder / "new/black.png")
    project.check_classifier(pipeline, 0.04)
    assert project.answers("predict", "new/black.png")[0]["score"] < 0.4


# At 200 pixels, a picture has 2,500 of the tiny network's patches, and is tiled.
@pytest.mark.parametrize(("size", "picture"), [(56, (64, 48)), (56, (100, 30)), (200, (240, 170))])
def test_a_detector(project: Project, size: int, picture: tuple[int, int]) -> None:
    rows = [scene(project.folder / f"{it}.png", it, list(COLOURS)[it % 3], picture) for it in range(13)]
    (project.folder / "boxes.csv").write_text("image,label,x,y,width,height\n" + "".join(rows[1:]))
    session = project.export(
        f"[detectors.m]\nboxes = 'boxes.csv'\ngroup = 'none'\nhead = {{ size = {size}, views = 2, steps = 60 }}\n"
        f"network = {{ model = '{NETWORKS}/dinov2', precision = 'float32' }}"
    )
    classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
    boxes, scores, labels = project.outputs(session, "0.png")
    assert 100 < len(scores) <= 300 and (np.diff(scores) <= 0).all()
    for ours in project.answers("detect", "0.png", "--threshold", "all")[:3]:
        gaps = np.abs(boxes - [ours[key] for key in ("x", "y", "width", "height")]).max(axis=1)
        is_same = (gaps < 1) & (np.abs(scores - ours["score"]) < 0.03)
        assert (is_same & (labels == classes.index(ours["label"]))).any()


@pytest.mark.parametrize("sizes", [[48], [48, 200]])
def test_a_fault_finder(project: Project, sizes: list[int]) -> None:
    for seed in range(6):
        scene(project.folder / f"good/{seed}.png", seed, None)
    session = project.export(
        f"[anomalies.m]\ngood = 'good'\ngroup = 'none'\nsizes = {sizes}\nall_sizes = true\n"
        f"network = {{ model = '{NETWORKS}/dinov2', precision = 'float32' }}"
    )
    for size in [(64, 48), (31, 300), (400, 90)]:
        x, y, side = map(int, scene(project.folder / "bad.png", 7, "red", size).split(",")[2:5])
        anomaly, heat = project.outputs(session, "bad.png")
        assert anomaly == pytest.approx(project.answers("predict", "bad.png")[0]["anomaly"], rel=0.03)
        assert heat.shape == size[::-1] and heat[y : y + side, x : x + side].mean() > 2 * np.median(heat)


def test_classical_features_are_refused_with_the_remedy(project: Project) -> None:
    project.train(project.classifier("'pixels'", "family = 'logistic'"))
    done = project.run("export", "out/models/m.ocellus", "--to", "m.onnx")
    assert done.returncode == 1 and "`pixels`" in done.stderr and "--pretrained" in done.stderr
    assert not (project.folder / "m.onnx").exists()


@pytest.mark.parametrize(("runner", "example"), [(sys.executable, "predict.py"), ("node", "predict.ts")])
def test_the_examples_of_the_docs(project: Project, runner: str, example: str) -> None:
    assert (EXAMPLES / example).read_text() in (ROOT / "docs/onnx.md").read_text()
    project.export(project.classifier(f"{{ embedding = {EXACT} }}, 'standardize'", "family = 'logistic'"))
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(project.folder / "new/3.png").save(project.folder / "turned.png", exif=exif)
    command: list[str | Path] = [runner, EXAMPLES / example, "m.onnx", "turned.png", *COLOURS]
    label, score = subprocess.check_output(command, cwd=project.folder, text=True).split()
    (ours,) = project.answers("predict", "turned.png")
    assert label == ours["label"] and float(score) == pytest.approx(ours["score"], abs=0.02)
