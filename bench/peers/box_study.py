"""The reference's box sets: `score SET FOUND.csv` with pycocotools, `yolo SET` for an epoch's seconds, and `head` for
the seconds of one step of our head's layers in PyTorch."""

import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path

import box_sets
import networks
import torch
from torch import nn

STEPS = 100


def head_seconds() -> float:
    """On maps that are ready in memory, with the simplest of losses and with AdamW alone, all of which favours it."""

    def block(width: int) -> nn.ModuleList:
        mixer = nn.Sequential(
            nn.LayerNorm(width, elementwise_affine=False),
            nn.Linear(width, 2 * width),
            nn.GELU(),
            nn.Linear(2 * width, width),
        )
        return nn.ModuleList([nn.Conv2d(width, width, 5, padding=2, groups=width), mixer])

    def residual(layers: nn.ModuleList, places: torch.Tensor) -> torch.Tensor:
        return places + layers[1](layers[0](places.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))

    reduce, enlarge, output = nn.Linear(1152, 128), nn.Linear(128, 256), nn.Linear(64, 11)
    coarse, fine = [block(128) for _ in range(5)], block(64)
    optimizer = torch.optim.AdamW(
        nn.ModuleList([reduce, enlarge, output, *coarse, fine]).parameters(), fused=True
    )
    maps = torch.randn(8, 19, 19, 1152)

    def step() -> None:
        places = reduce(maps)
        for layers in coarse:
            places = residual(layers, places)
        places = enlarge(nn.functional.layer_norm(places, [128]))
        cells = places.view(8, 19, 19, 2, 2, 64).transpose(2, 3).reshape(8, 38, 38, 64)
        optimizer.zero_grad()
        output(nn.functional.layer_norm(residual(fine, cells), [64])).square().mean().backward()
        optimizer.step()

    step()
    start = time.perf_counter()
    for _ in range(STEPS):
        step()
    return (time.perf_counter() - start) / STEPS


def main() -> None:
    command, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        if command == "score":
            name, found = arguments
            result = box_sets.score(
                box_sets.SETS[name]()["test"], box_sets.read_found(Path(found).read_text())
            )
        elif command == "yolo":
            result = networks.yolo(arguments[0], folder)
        else:
            result = {"seconds": head_seconds()}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
