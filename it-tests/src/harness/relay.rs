//! A TCP relay that a test can cut, as a network would, while the server runs on.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

/// The relay runs on the test's runtime, and closes its connections when it is dropped.
pub struct Relay {
    address: String,
    /// This is `None` while the relay is cut.
    connections: Arc<Mutex<Option<JoinSet<()>>>>,
    _listener: JoinSet<()>,
}

impl Relay {
    pub async fn start(upstream: &str) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = socket.local_addr().expect("a bound socket").to_string();
        let connections = Arc::new(Mutex::new(Some(JoinSet::new())));
        let (open, upstream) = (connections.clone(), upstream.to_owned());
        let mut listener = JoinSet::new();
        listener.spawn(async move {
            while let Ok((client, _)) = socket.accept().await {
                if let Some(open) = &mut *open.lock() {
                    open.spawn(carry(client, upstream.clone()));
                }
            }
        });
        Self {
            address,
            connections,
            _listener: listener,
        }
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// Closes every connection, and each new one until `mend`.
    pub async fn cut(&self) {
        let mut open = self.connections.lock().take().unwrap_or_default();
        open.shutdown().await;
    }

    pub fn mend(&self) {
        self.connections.lock().get_or_insert_default();
    }
}

async fn carry(mut client: TcpStream, upstream: String) {
    if let Ok(mut server) = TcpStream::connect(upstream).await {
        let _closed = tokio::io::copy_bidirectional(&mut client, &mut server).await;
    }
}
