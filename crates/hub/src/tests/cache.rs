use std::fs;

use super::mock::{BYTES, COMMIT, MODEL, Mock, NEWER, Reply, User, write};

#[cfg(unix)]
#[test]
fn a_download_is_laid_out_as_the_python_client_expects() {
    let user = User::of(&Mock::healthy());
    let path = user.fetch("refs/pr/1", "onnx/weights").unwrap();
    let etag = super::mock::etag(BYTES);
    assert_eq!(path, user.path(&format!("snapshots/{COMMIT}/onnx/weights")));
    assert_eq!(fs::read_link(&path).unwrap(), format!("../../../blobs/{etag}"));
    assert_eq!(fs::read(path).unwrap(), BYTES);
    assert_eq!(fs::read_to_string(user.path("refs/refs/pr/1")).unwrap(), COMMIT);
    assert!(user.settings.cache.join(format!(".locks/models--someone--net/{etag}.lock")).exists());
    assert!(!user.incomplete().exists());
}

#[cfg(unix)]
#[test]
fn what_the_python_client_cached_is_found_without_a_request() {
    let hub = Mock::healthy();
    let user = User::of(&hub);
    let path = user.path(&format!("snapshots/{COMMIT}/weights"));
    write(user.path("blobs/abc"), BYTES);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("../../blobs/abc", &path).unwrap();
    assert_eq!(user.fetch(COMMIT, "weights").unwrap(), path);
    assert_eq!(user.fetch(&COMMIT.to_uppercase(), "weights").unwrap(), path);
    write(user.path("refs/main"), COMMIT);
    user.gets_the_file();
    assert!(hub.requests().is_empty());
}

#[test]
fn a_commit_is_downloaded_once_and_gets_no_ref() {
    let hub = Mock::healthy();
    let user = User::of(&hub);
    assert_eq!(user.fetch(COMMIT, "weights").unwrap(), user.fetch(COMMIT, "weights").unwrap());
    assert_eq!(hub.requests().len(), 2);
    assert!(!user.path("refs").exists());
}

#[test]
fn offline_only_the_cache_is_used() {
    let hub = Mock::healthy();
    let mut user = User::with(&[("HF_ENDPOINT", &hub.url), ("HF_HUB_OFFLINE", "1")]);
    assert_eq!(user.fails(), "HF_HUB_OFFLINE is set");
    assert!(hub.requests().is_empty());
    let offline = user.settings.offline.take();
    user.gets_the_file();
    user.settings.offline = offline;
    user.gets_the_file();
}

#[test]
fn the_files_of_a_branch_come_from_one_commit_though_it_moves() {
    let hub = Mock::new(|request| {
        let has_moved = request.turn > 0 && request.path.contains("/main/");
        Reply::file(request, request.path.rsplit('/').next().unwrap().as_bytes())
            .with("x-repo-commit", if has_moved { NEWER } else { COMMIT })
    });
    let user = User::of(&hub);
    assert_eq!(
        user.fetch("main", "config").unwrap().parent(),
        user.fetch("main", "weights").unwrap().parent()
    );
    assert!(hub.requests()[1..].iter().all(|request| request.path.contains(COMMIT)));
}

#[test]
fn a_branch_moves_on_when_its_cached_commit_lacks_the_file() {
    let user = User::of(&Mock::new(|request| {
        if request.path.contains(NEWER) { Reply::status(404) } else { Reply::file(request, BYTES) }
    }));
    write(user.path("refs/main"), NEWER);
    user.gets_the_file();
    assert_eq!(fs::read_to_string(user.path("refs/main")).unwrap(), COMMIT);
}

#[test]
fn another_commit_is_not_taken_for_the_one_that_was_named() {
    let failure = User::of(&Mock::healthy()).fetch(NEWER, "weights").unwrap_err();
    assert_eq!(failure.detail, format!("the hub offers another commit, {COMMIT}"));
}

#[cfg(unix)]
#[test]
fn a_blob_is_downloaded_again_only_if_it_is_gone() {
    let hub = Mock::healthy();
    let user = User::of(&hub);
    user.gets_the_file();
    user.fetch("main", "same-bytes").unwrap();
    assert_eq!(hub.offsets(), [0]);
    fs::remove_file(user.blob()).unwrap();
    user.gets_the_file();
}

#[test]
fn without_links_a_new_blob_is_moved_and_an_older_one_copied() {
    let user = User::with(&[("HF_ENDPOINT", &Mock::healthy().url), ("HF_HUB_DISABLE_SYMLINKS", "1")]);
    assert!(!user.fetch("main", "first").unwrap().is_symlink() && !user.blob().exists());
    write(user.blob(), BYTES);
    user.gets_the_file();
    assert!(user.blob().exists());
}

#[test]
fn no_name_leads_out_of_the_cache() {
    let user = User::of(&Mock::healthy());
    for [model, revision, file] in [["../net", "main", "a"], [MODEL, "../main", "a"], [MODEL, "main", "/a"]] {
        let failure = crate::hub::fetch(&user.settings, model, revision, file).unwrap_err();
        assert!(failure.detail.ends_with("is not a valid name"));
    }
    for (header, detail) in [("x-repo-commit", "names no commit"), ("etag", "no usable ETag")] {
        let hub = Mock::new(move |request| Reply::file(request, BYTES).with(header, "../.."));
        assert!(User::of(&hub).fails().contains(detail));
    }
}
