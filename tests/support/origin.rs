//! An origin on loopback, whose answers a test scripts.

use std::{
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex, mpsc},
    thread,
};

use super::{Message, PATIENCE, Wire};

/// A server on loopback. It lives as long as the test process.
pub struct Origin {
    pub address: SocketAddr,
    connections: mpsc::Receiver<TcpStream>,
    requests: Arc<Mutex<Vec<Message>>>,
}

impl Origin {
    /// An origin that the test itself plays, through [`accept`](Self::accept).
    pub fn manual() -> Self {
        let (sender, connections) = mpsc::channel();
        Self {
            address: listen(move |socket| drop(sender.send(socket))),
            connections,
            requests: Arc::default(),
        }
    }

    /// An origin that reads each request whole, and has `answer` answer it.
    pub fn serving(answer: impl Fn(&Message, &mut Wire) + Send + Sync + 'static) -> Self {
        let (answer, requests) = (Arc::new(answer), Arc::<Mutex<Vec<Message>>>::default());
        let seen = Arc::clone(&requests);
        let address = listen(move |socket| {
            let (answer, seen, mut wire) = (Arc::clone(&answer), Arc::clone(&seen), Wire::new(socket));
            thread::spawn(move || {
                while let Ok(request) = wire.message() {
                    seen.lock().unwrap().push(request.clone());
                    answer(&request, &mut wire);
                }
            });
        });
        Self { address, connections: mpsc::channel().1, requests }
    }

    /// An origin that answers every request with this unlabelled body.
    pub fn sending(body: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self::serving(move |_, wire| wire.reply(200, &[], &body))
    }

    pub fn accept_socket(&self) -> TcpStream {
        self.connections.recv_timeout(PATIENCE).expect("a connection to the origin")
    }

    /// The next connection, and the head of its first request.
    pub fn accept(&self) -> (Wire, Message) {
        let mut wire = Wire::new(self.accept_socket());
        let head = wire.head().unwrap();
        (wire, head)
    }

    pub fn has_new_connection(&self) -> bool {
        self.connections.try_recv().is_ok()
    }

    pub fn requests(&self) -> Vec<Message> {
        self.requests.lock().unwrap().clone()
    }

    pub fn last_request(&self) -> Message {
        self.requests().pop().expect("a request at the origin")
    }
}

fn listen(on_connection: impl Fn(TcpStream) + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let _ = socket.set_read_timeout(Some(PATIENCE));
            let _ = socket.set_nodelay(true);
            on_connection(socket);
        }
    });
    address
}
