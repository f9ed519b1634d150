"""What the wheel installs."""

import csv
import importlib.metadata
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from scenes import REPOSITORY, stripes, write_classes

import ocellus

COMMAND = Path(sysconfig.get_path("scripts")) / "ocellus"


def run(*arguments: str | Path, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=False)


def test_the_command_and_the_package_train_the_same_model(tmp_path: Path) -> None:
    data = write_classes(tmp_path / "data", *stripes(30, seed=0))
    run(COMMAND, "train", data, "--no-pretrained", "--effort=quick", "--out=run", folder=tmp_path)
    rows = csv.DictReader(run(COMMAND, "predict", tmp_path / "run/model.ocellus", data).stdout.splitlines())
    predictions = ocellus.train(data, pretrained=False, effort="quick").predict(data)
    expected = [(path, it.label, it.score) for path, it in zip(predictions.paths, predictions, strict=True)]
    assert [(row["path"], row["label"], float(row["score"])) for row in rows] == expected


@pytest.mark.parametrize(("word", "status"), [("--version", 0), ("init", 0), ("gc", 1), ("nonsense", 2)])
def test_the_command_has_the_programs_exit_status(word: str, status: int, tmp_path: Path) -> None:
    assert run(COMMAND, word, folder=tmp_path).returncode == status


def test_a_workflow_starts_the_command_and_not_python(tmp_path: Path) -> None:
    run(COMMAND, "init", folder=tmp_path)
    assert str(COMMAND) in run(COMMAND, "plan", "pipeline.toml", "--format=snakemake", folder=tmp_path).stdout


def test_only_numpy_is_needed() -> None:
    required = importlib.metadata.requires("ocellus-vision") or []
    assert [line for line in required if "extra" not in line] == ["numpy>=2"]
    assert importlib.metadata.version("ocellus-vision") == ocellus.__version__
    imported = run(sys.executable, "-c", "import ocellus, sys; print(*sys.modules)").stdout.split()
    assert "numpy" in imported and not {"PIL", "pandas", "scipy", "sklearn"} & set(imported)


def test_the_repositorys_url_installs_the_same_package() -> None:
    folders = (REPOSITORY, REPOSITORY / "crates/python")
    outer, inner = (tomllib.loads((folder / "pyproject.toml").read_text()) for folder in folders)
    paths = {"manifest-path": "crates/python/Cargo.toml", "python-source": "crates/python/python"}
    inner["tool"]["maturin"] |= paths
    assert outer == inner
