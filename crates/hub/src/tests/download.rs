use std::fs;

use super::mock::{BRIEF, BYTES, Mock, Reply, Request, User, write};

fn ignoring_range() -> Reply {
    Reply::file(&Request::default(), BYTES)
}

#[test]
fn a_stalled_download_is_resumed() {
    let hub = Mock::downloads(|request, reply| match request.turn {
        0 => Reply::hang_up().stall(),
        1 => reply.cut(5).stall(),
        _ => reply,
    });
    let mut user = User::of(&hub);
    user.settings.timeouts.stall = BRIEF;
    user.gets_the_file();
    assert!(hub.offsets().contains(&5));
}

#[test]
fn a_download_that_always_stalls_fails() {
    let mut user = User::of(&Mock::downloads(|_, reply| reply.cut(0).stall()));
    user.settings.timeouts.stall = BRIEF;
    assert!(user.fails().ends_with("does not answer"));
}

#[test]
fn a_slow_download_may_outlast_the_timeout() {
    let hub = Mock::downloads(|_, reply| reply.paced(BRIEF / 5));
    let mut user = User::of(&hub);
    user.settings.timeouts.stall = BRIEF * 5;
    user.gets_the_file();
    assert_eq!(hub.offsets(), [0]);
}

#[test]
fn progress_resets_the_count_of_retries() {
    let hub = Mock::downloads(|_, reply| reply.cut(5));
    User::of(&hub).gets_the_file();
    assert_eq!(hub.offsets(), [0, 5, 10, 15, 20, 25, 30]);
}

#[test]
fn a_failed_download_is_kept_and_resumed_later() {
    let mut user = User::of(&Mock::downloads(|request, reply| match request.turn {
        0 => reply.cut(5),
        _ => Reply::status(503),
    }));
    assert_eq!(user.fails(), "the hub answers 503 Service Unavailable");
    assert_eq!(fs::read(user.incomplete()).unwrap(), BYTES[..5]);
    let hub = Mock::healthy();
    user.settings.endpoint = hub.url.clone();
    user.gets_the_file();
    assert_eq!(hub.offsets(), [5]);
}

#[test]
fn whatever_an_earlier_process_left_gives_the_right_file() {
    let too_long = [BYTES, b"!"].concat();
    for (left, offsets) in [(BYTES, &[][..]), (b"wrong", &[5, 0]), (&too_long, &[0])] {
        let hub = Mock::healthy();
        let user = User::of(&hub);
        write(user.incomplete(), left);
        user.gets_the_file();
        assert_eq!(hub.offsets(), offsets);
    }
}

#[test]
fn a_server_may_ignore_refuse_or_mistake_the_range() {
    let mistaken = || Reply::file(&Request { offset: 2, ..Request::default() }, BYTES);
    for answer in [ignoring_range, || Reply::status(416), mistaken] {
        let hub = Mock::downloads(move |request, reply| match request.turn {
            0 => reply.cut(5),
            1 => answer(),
            _ => reply,
        });
        User::of(&hub).gets_the_file();
    }
}

#[test]
fn the_same_bytes_again_are_not_progress() {
    let hub = Mock::downloads(|_, _| ignoring_range().cut(5));
    assert_eq!(User::of(&hub).fails(), "the connection to the hub broke");
    assert_eq!(hub.offsets().len(), 4);
}

#[test]
fn a_wrong_hash_or_size_is_discarded() {
    let (altered, too_long) = (BYTES.to_ascii_uppercase(), [BYTES, b"!"].concat());
    for (body, detail) in [(altered, "stated SHA-256"), (too_long, "stated size of 35 bytes")] {
        let user = User::of(&Mock::downloads(move |_, reply| reply.body(&body)));
        assert!(user.fails().ends_with(detail));
        assert!(!user.incomplete().exists());
    }
}

#[test]
fn a_short_file_is_not_cached_though_it_has_no_sha256() {
    let hub = Mock::new(|request| {
        let reply = ignoring_range().with("etag", "W/\"abc\"");
        if request.is_get { reply.without("content-length").cut(5) } else { reply }
    });
    assert_eq!(User::of(&hub).fails(), "the download ends after 5 of 35 bytes");
}

#[test]
fn a_file_may_be_empty_or_of_unstated_size() {
    let user = User::of(&Mock::new(|request| Reply::file(request, b"")));
    assert_eq!(fs::read(user.fetch("main", "empty").unwrap()).unwrap(), b"");
    User::of(&Mock::new(|request| Reply::file(request, BYTES).without("content-length"))).gets_the_file();
}
