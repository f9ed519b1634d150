//! Which pictures were found to be related, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The groups that every split keeps together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GroupSummary {
    pub pictures: usize,
    /// A picture without relatives is a group too.
    pub groups: usize,
    pub largest: usize,
    pub reasons: Vec<GroupReason>,
}

/// One sign that joined pictures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupReason {
    pub sign: Sign,
    /// How many pictures it relates to another.
    pub pictures: usize,
    pub example: [String; 2],
}

/// What shows that pictures are related.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Column,
    Folder,
    Name,
    Copy,
    Time,
    Scene,
    Sequence,
    Video,
}

impl fmt::Display for GroupSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pictures, groups, largest, .. } = self;
        let noun = if *groups == 1 { "group" } else { "groups" };
        write!(f, "The {pictures} pictures form {groups} {noun}, the largest of {largest}.")
    }
}

impl fmt::Display for GroupReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self.sign {
            Sign::Column => "share a value in the `group` column",
            Sign::Video => "are frames of one video",
            Sign::Folder => "share a subfolder",
            Sign::Name => "are named after the same photo or video",
            Sign::Copy => "are copies of one another",
            Sign::Time => "were taken within seconds of one another",
            Sign::Scene => "show the same scene as another",
            Sign::Sequence => "follow one another by name or time, and look alike",
        };
        write!(f, "{} pictures {why}, such as {} and {}", self.pictures, self.example[0], self.example[1])
    }
}
