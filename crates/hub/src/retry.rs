//! Whether and when a failed request is sent again.

use std::thread;
use std::time::{Duration, Instant};

use crate::client::Client;
use crate::failure::{Failure, Kind, Result};
use crate::progress::say;

const MAX_REQUESTED_PAUSE: Duration = Duration::from_mins(1);

pub struct Retries<'a> {
    client: &'a Client<'a>,
    started: Instant,
    used: usize,
}

impl<'a> Retries<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self { client, started: Instant::now(), used: 0 }
    }

    pub fn reset(&mut self) {
        self.used = 0;
    }

    /// Sleeps until the next attempt is due, or returns the failure if there is to be none.
    pub fn pause(&mut self, failure: Failure) -> Result<()> {
        let settings = self.client.settings;
        let Some(&pause) = settings.pauses.get(self.used) else { return Err(failure) };
        let pause = match failure.kind {
            Kind::Busy(Some(requested)) if requested > MAX_REQUESTED_PAUSE => {
                let seconds = requested.as_secs();
                return Err(Failure::permanent(format!("{}; try again in {seconds} s", failure.detail)));
            }
            Kind::Busy(Some(requested)) if requested > pause => {
                say(&format!("Hugging Face is busy; trying again in {} s.", requested.as_secs()));
                requested
            }
            Kind::Busy(_) => pause,
            Kind::Broken | Kind::Unreachable if self.client.has_answer() => pause,
            // A firewall may break every connection, so these retries are brief.
            Kind::Broken if self.started.elapsed() + pause < settings.timeouts.first_connection => pause,
            Kind::Broken | Kind::Unreachable | Kind::NotFound | Kind::Permanent => return Err(failure),
        };
        self.used += 1;
        thread::sleep(pause);
        Ok(())
    }
}
