mod augment;
mod pictures;
