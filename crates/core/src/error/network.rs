//! The errors of pretrained networks.

use super::wording::cases;
use crate::Shape;

const FILES: &str = "config.json, model.safetensors and, for DINOv2, preprocessor_config.json";
const DOWNLOAD_AGAIN: &str =
    "delete model.safetensors and download it again; a git clone needs Git LFS to fetch it";

cases! {
    /// A pretrained network that cannot be fetched, read or run.
    NetworkError;
    NotAName { model: String } => "`{model}` is neither a folder nor a name on Hugging Face",
        "give a name such as `facebook/dinov2-small`, or a folder with {FILES}";
    MissingFile { folder: String, file: String } => "{folder} holds no {file}", "the folder needs {FILES}";
    Download { model: String, file: String, detail: String } => "cannot download {file} of {model}: {detail}",
        "check the name; without a network, copy {FILES} from https://huggingface.co/{model} into a folder, and name that folder as the model";
    UnknownArchitecture { model: String, kind: String, resnets: String } =>
        "{model} is a network of the kind `{kind}`, which this build cannot run", "use facebook/dinov2-small, -base or -large, or timm's {resnets}";
    BrokenWeights { detail: String } => "the weights are not a whole safetensors file ({detail})", "{DOWNLOAD_AGAIN}";
    OtherWeights { file: String, found: String } => "{file} has the hash {found}, which is not the one that is asked for",
        "delete the file to download it again, or change `hash` if these are the weights that you mean";
    MissingTensor { name: String } => "the tensor `{name}` is missing from the weights";
    NotFloats { name: String, found: String } => "the tensor `{name}` holds {found} values", "save the weights as floats of 16 or 32 bits";
    Misfit { name: String } => "the shape of {name} does not fit the network";
    NotATransformer => "detectors and fault finders need a transformer", "use facebook/dinov2-small, -base or -large";
    Unwanted => "a fault finder stands on a pretrained network", "leave out --no-pretrained, or name a folder with --pretrained=FOLDER";
    NotExportable { part: String } => "the model holds `{part}`, which ONNX's standard operators cannot compute",
        "only models that stand on a network alone can be exported: train again with --pretrained";
    NotFinite => "the network gives values that are not finite", "{DOWNLOAD_AGAIN}";
    SmallInput { shape: Shape } => "pictures of {shape} are smaller than the network's patches",
        "remove the feature set's `prepare`, so that the network's own is used";
    LargeInput { shape: Shape, most: u32 } => "a network takes up to {most} pixels a side, not {shape}",
        "end the feature set's `prepare` with a `resize`, or remove it";
}
