//! Each test starts its own hub on 127.0.0.1 and has its own cache.

mod cache;
mod download;
mod environment;
mod mock;
mod process;
mod requests;
