//! A hub whose answers a test writes, and a user of it.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use tempfile::TempDir;

use crate::download::sha256;
use crate::environment::Settings;
use crate::failure::Result;

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub const NEWER: &str = "fedcba9876543210fedcba9876543210fedcba98";
pub const MODEL: &str = "someone/net";
pub const BYTES: &[u8] = b"the weights of a very small network";
/// For timeouts that a test means to reach.
pub const BRIEF: Duration = Duration::from_millis(200);

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Default)]
pub struct Request {
    pub is_get: bool,
    pub path: String,
    pub offset: usize,
    pub authorization: Option<String>,
    /// The host that a SOCKS client asked for.
    pub socks_host: Option<String>,
    /// The number of earlier requests with this method.
    pub turn: usize,
}

#[derive(Default)]
pub struct Reply {
    /// Zero sends nothing at all.
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    stalls: bool,
    pace: Option<Duration>,
}

impl Mock {
    pub fn new(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::<Request>::new()));
        let (log, answer) = (requests.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, answer) = (log.clone(), answer.clone());
                thread::spawn(move || {
                    let mut request = Request::read(&stream)?;
                    let mut log = log.lock().unwrap();
                    request.turn = log.iter().filter(|earlier| earlier.is_get == request.is_get).count();
                    log.push(request.clone());
                    drop(log);
                    answer(&request).send(&stream, request.is_get).ok()
                });
            }
        });
        Self { url, requests }
    }

    pub fn healthy() -> Self {
        Self::new(|request| Reply::file(request, BYTES))
    }

    /// A hub with sound metadata, whose downloads `alter` changes.
    pub fn downloads(alter: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static) -> Self {
        Self::new(move |request| {
            let reply = Reply::file(request, BYTES);
            if request.is_get { alter(request, reply) } else { reply }
        })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Where each download was asked to start.
    pub fn offsets(&self) -> Vec<usize> {
        self.requests().iter().filter(|request| request.is_get).map(|request| request.offset).collect()
    }
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let socks_host =
            if reader.fill_buf().ok()?.first() == Some(&5) { accept_socks(&mut reader) } else { None };
        let mut lines = reader.lines().map_while(|line| line.ok()).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let path = first.split(' ').nth(1)?.into();
        let mut request = Self { is_get: first.starts_with("GET"), path, socks_host, ..Self::default() };
        for line in lines {
            match line.split_once(": ")? {
                ("range", range) => {
                    request.offset = range.strip_prefix("bytes=")?.strip_suffix('-')?.parse().ok()?
                }
                ("authorization", value) => request.authorization = Some(value.into()),
                _ => {}
            }
        }
        Some(request)
    }
}

/// The SOCKS5 handshake for a host given by name. The mock then answers in that host's place.
fn accept_socks(reader: &mut BufReader<&TcpStream>) -> Option<String> {
    let mut stream = *reader.get_ref();
    let mut take = |count: u8| {
        let mut bytes = vec![0; count.into()];
        reader.read_exact(&mut bytes).ok().map(|()| bytes)
    };
    let methods = take(2)?[1];
    take(methods)?;
    stream.write_all(&[5, 0]).ok()?;
    let [5, 1, 0, 3, length] = take(5)?[..] else { return None };
    let (host, _port) = (take(length)?, take(2)?);
    stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).ok()?;
    String::from_utf8(host).ok()
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }.with("content-length", 0)
    }

    pub fn redirect(location: impl Display) -> Self {
        Self::status(307).with("location", location)
    }

    pub fn hang_up() -> Self {
        Self::default()
    }

    /// What a sound hub answers.
    pub fn file(request: &Request, bytes: &[u8]) -> Self {
        let (start, size) = (request.offset, bytes.len());
        let reply = match start {
            0 => Self::status(200),
            _ => Self::status(206).with("content-range", format!("bytes {start}-{}/{size}", size - 1)),
        };
        reply.with("x-repo-commit", COMMIT).with("etag", format!("\"{}\"", etag(bytes))).body(&bytes[start..])
    }

    pub fn with(self, name: &'static str, value: impl Display) -> Self {
        let mut reply = self.without(name);
        reply.headers.push((name, value.to_string()));
        reply
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|header| header.0 != name);
        self
    }

    pub fn body(self, body: &[u8]) -> Self {
        Self { body: body.into(), ..self }.with("content-length", body.len())
    }

    /// Sends only `count` of the promised bytes.
    pub fn cut(mut self, count: usize) -> Self {
        self.body.truncate(count);
        self
    }

    /// Keeps the connection open until the client leaves.
    pub fn stall(self) -> Self {
        Self { stalls: true, ..self }
    }

    /// Pauses before each byte.
    pub fn paced(self, pace: Duration) -> Self {
        Self { pace: Some(pace), ..self }
    }

    fn send(self, mut stream: &TcpStream, with_body: bool) -> std::io::Result<()> {
        stream.set_nodelay(true)?;
        if self.status != 0 {
            let headers: String =
                self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
            stream.write_all(
                format!("HTTP/1.1 {} Mock\r\nconnection: close\r\n{headers}\r\n", self.status).as_bytes(),
            )?;
        }
        for part in self.body.chunks(self.pace.map_or(usize::MAX, |_| 1)).filter(|_| with_body) {
            thread::sleep(self.pace.unwrap_or_default());
            stream.write_all(part)?;
        }
        if self.stalls {
            stream.read_to_end(&mut Vec::new())?;
        }
        Ok(())
    }
}

/// Someone with an empty home folder, and with short pauses between retries.
pub struct User {
    pub settings: Settings,
    pub home: TempDir,
}

impl User {
    pub fn of(hub: &Mock) -> Self {
        Self::with(&[("HF_ENDPOINT", &hub.url)])
    }

    pub fn with(variables: &[(&str, &str)]) -> Self {
        let home = TempDir::new().unwrap();
        let settings = Settings { pauses: vec![Duration::from_millis(1); 3], ..settings(variables, &home) };
        Self { settings, home }
    }

    pub fn fetch(&self, revision: &str, file: &str) -> Result<PathBuf> {
        crate::hub::fetch(&self.settings, MODEL, revision, file)
    }

    #[track_caller]
    pub fn gets_the_file(&self) {
        assert_eq!(fs::read(self.fetch("main", "weights").unwrap()).unwrap(), BYTES);
    }

    /// The failure's detail, having checked that nothing was cached.
    #[track_caller]
    pub fn fails(&self) -> String {
        let detail = self.fetch("main", "weights").unwrap_err().detail;
        assert!(!self.path("snapshots").exists() && !self.blob().exists());
        detail
    }

    /// A path in the model's folder.
    pub fn path(&self, path: &str) -> PathBuf {
        self.settings.cache.join("models--someone--net").join(path)
    }

    pub fn blob(&self) -> PathBuf {
        self.path("blobs").join(etag(BYTES))
    }

    pub fn incomplete(&self) -> PathBuf {
        self.blob().with_extension("incomplete")
    }
}

pub fn settings(variables: &[(&str, &str)], home: &TempDir) -> Settings {
    let lookup =
        |name: &str| variables.iter().find(|variable| variable.0 == name).map(|variable| variable.1.into());
    Settings::read(&lookup, Some(home.path().into())).unwrap()
}

pub fn etag(bytes: &[u8]) -> String {
    sha256(Cursor::new(bytes)).unwrap()
}

pub fn write(path: PathBuf, content: impl AsRef<[u8]>) {
    crate::cache::create_parent(&path).unwrap();
    fs::write(path, content).unwrap();
}
