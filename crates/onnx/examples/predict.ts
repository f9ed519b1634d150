// Labels a picture with an exported classifier: MODEL.onnx PICTURE CLASS...
import { InferenceSession, Tensor } from "onnxruntime-node";
import sharp from "sharp";

const [model, picture, ...classes] = process.argv.slice(2);
const session = await InferenceSession.create(model);
const pixels = sharp(picture, { autoOrient: true }).removeAlpha().toColourspace("srgb").raw();
const { data, info } = await pixels.toBuffer({ resolveWithObject: true });
const outputs = await session.run({ image: new Tensor("uint8", data, [info.height, info.width, 3]) });
const probabilities = outputs.probabilities.data as Float32Array;
const score = Math.max(...probabilities);
console.log(classes[probabilities.indexOf(score)], score.toFixed(3));
