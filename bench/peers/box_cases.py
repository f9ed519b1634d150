"""Takes the exports that CASES/box_files.py writes through `convert` of PROGRAM, in the empty FOLDER.

Prints, for each way of saving them and each written format, the cases that gave a wrong answer.
"""

import codecs
import contextlib
import csv
import io
import json
import runpy
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from pycocotools.coco import COCO

# The picture's name in lower case, the label, x, y, width, height, and the split.
Row = tuple[str, str, int, int, int, int, str]

SAVINGS: dict[str, Callable[[bytes], bytes]] = {
    "as exported": lambda text: text,
    # An editor that adds the mark saves as UTF-8.
    "with a BOM": lambda text: codecs.BOM_UTF8 + text.decode("latin-1").encode(),
    "with CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "with spare rows": lambda text: b"\n" + text.replace(b"\n", b"\n\n") + b"\n  \n",
}


def main() -> None:
    program, cases, folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    runpy.run_path(str(cases / "box_files.py"))["write"](folder / "cases")
    exports = sorted(path for path in (folder / "cases").iterdir() if path.is_dir())
    wrong: dict[str, list[str]] = {}
    for export in exports:
        for way, is_right in outcomes(program, export, folder / export.name).items():
            wrong.setdefault(way, []).extend([] if is_right else [export.name])
    print(json.dumps({"cases": len(exports), "wrong": wrong}))


def outcomes(program: str, export: Path, folder: Path) -> dict[str, bool]:
    def convert(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [program, "convert", *arguments], check=False, capture_output=True, encoding="utf-8"
        )

    refusal = export.with_suffix(".refused")
    expected = None if refusal.exists() else table(export.with_suffix(".csv").read_text("utf-8"))

    def reads_right(path: Path) -> bool:
        run = convert(path, "--to", "csv")
        if expected is None:
            return run.returncode == 1 and refusal.read_text() in run.stderr.replace(str(path), "")
        return run.returncode == 0 and table(run.stdout) == expected

    found = {way: reads_right(saved(export, folder / way, save)) for way, save in SAVINGS.items()}
    found["with names in capitals"] = reads_right(in_capitals(export, folder / "capitals"))
    for kind in ("zip", "tar", "gztar"):
        found[f"in a {kind} archive"] = reads_right(
            Path(shutil.make_archive(str(folder / "set"), kind, export))
        )
    if expected is not None:
        for target in ("csv", "coco", "voc", "yolo"):
            convert(export, "--to", target, "--out", folder / target)
            found[f"written as {target} and read back"] = reads_right(folder / target)
        found["read by pycocotools"] = coco_rows(folder / "coco") == [row[:-1] for row in expected]
    return found


def saved(export: Path, copy: Path, save: Callable[[bytes], bytes]) -> Path:
    for path in shutil.copytree(export, copy).rglob("*.*"):
        if path.suffix != ".jpg":
            path.write_bytes(save(path.read_bytes()))
    return copy


def in_capitals(export: Path, copy: Path) -> Path:
    for path in sorted(shutil.copytree(export, copy).rglob("*"), reverse=True):
        path.rename(path.with_name(path.name.upper()))
    return copy


def table(text: str) -> list[Row]:
    def parse(image: str, label: str, *cells: str) -> Row:
        x, y, width, height = (round(float(cell)) for cell in cells[:4])
        return Path(image).name.lower(), label, x, y, width, height, cells[4]

    return sorted(parse(*row) for row in list(csv.reader(io.StringIO(text)))[1:])


def coco_rows(folder: Path) -> list[tuple[object, ...]]:
    rows = []
    for file in (folder / "annotations").glob("*.json"):
        with contextlib.redirect_stdout(io.StringIO()):
            coco = COCO(str(file))
        for box in coco.loadAnns(coco.getAnnIds()):
            name, label = coco.imgs[box["image_id"]]["file_name"], coco.cats[box["category_id"]]["name"]
            rows.append((name, label, *map(round, box["bbox"])))
    return sorted(rows)


if __name__ == "__main__":
    main()
