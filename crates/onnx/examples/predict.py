"""Labels a picture with an exported classifier: MODEL.onnx PICTURE."""

import json
import sys

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

session = onnxruntime.InferenceSession(sys.argv[1])
classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
image = ImageOps.exif_transpose(Image.open(sys.argv[2])).convert("RGB")
(probabilities,) = session.run(None, {"image": np.asarray(image)})
print(classes[probabilities.argmax()], f"{probabilities.max():.3f}")
