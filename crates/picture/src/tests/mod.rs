mod augment;
mod deep;
mod pictures;
