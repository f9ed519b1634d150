mod formats;
mod sets;
mod support;
mod writing;
mod yolo;
