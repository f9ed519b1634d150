"""Prints what ONNX Runtime makes of the raw pixels of each picture: MODEL.onnx PICTURE..."""

import json
import sys

import numpy as np
import onnxruntime
from PIL import Image, ImageOps


def main() -> None:
    session = onnxruntime.InferenceSession(sys.argv[1])
    names = [output.name for output in session.get_outputs() if output.name != "map"]
    rows = []
    for path in sys.argv[2:]:
        image = np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))
        rows.append(
            {name: it.tolist() for name, it in zip(names, session.run(names, {"image": image}), strict=True)}
        )
    print(
        json.dumps(
            {"classes": json.loads(session.get_modelmeta().custom_metadata_map["classes"]), "rows": rows}
        )
    )


if __name__ == "__main__":
    main()
