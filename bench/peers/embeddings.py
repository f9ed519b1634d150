"""Prints PyTorch's embedding of each picture: MODEL MODE PICTURE...

With the mode `prepare`, pictures first get their publisher's scaling and cropping; with `as-given` they do not.
The mode `patches` is `as-given`, and prints DINOv2's whole last map.
"""

import json
import sys
from collections.abc import Callable

import timm
import torch
import transformers
from PIL import Image

Embed = Callable[[Image.Image], torch.Tensor]


def from_timm(name: str, prepare: bool) -> Embed:
    network = timm.create_model(f"hf_hub:{name}", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    if not prepare:
        # The last two steps make a tensor and normalise it.
        del transform.transforms[:-2]
    return lambda picture: network(transform(picture)[None])


def from_transformers(name: str, prepare: bool, patches: bool) -> Embed:
    network = transformers.AutoModel.from_pretrained(name).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    settings = {"do_resize": prepare, "do_center_crop": prepare, "return_tensors": "pt"}
    tokens = slice(1, None) if patches else slice(1)
    return lambda picture: network(**processor(picture, **settings)).last_hidden_state[:, tokens].flatten(1)


def main() -> None:
    name, mode, *paths = sys.argv[1:]
    prepare = mode == "prepare"
    embed = (
        from_timm(name, prepare)
        if name.startswith("timm/")
        else from_transformers(name, prepare, mode == "patches")
    )
    with torch.inference_mode():
        print(json.dumps([embed(Image.open(path).convert("RGB"))[0].tolist() for path in paths]))


if __name__ == "__main__":
    main()
