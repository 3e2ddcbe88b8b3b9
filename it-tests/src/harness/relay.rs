//! A TCP relay that a test can cut or silence, as a network would, while the server runs on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinSet;

/// The relay runs on the test's runtime, and closes its connections when it is dropped.
pub struct Relay {
    address: String,
    /// This is `None` while the relay is cut.
    connections: Arc<Mutex<Option<JoinSet<()>>>>,
    silence: Arc<Silence>,
    _listener: JoinSet<()>,
}

#[derive(Default)]
struct Silence {
    begins: Notify,
    has_lost: AtomicBool,
}

impl Relay {
    pub async fn start(upstream: &str) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = socket.local_addr().expect("a bound socket").to_string();
        let connections = Arc::new(Mutex::new(Some(JoinSet::new())));
        let (open, upstream) = (connections.clone(), upstream.to_owned());
        let silence = Arc::<Silence>::default();
        let heard = silence.clone();
        let mut listener = JoinSet::new();
        listener.spawn(async move {
            while let Ok((client, _)) = socket.accept().await {
                if let Some(open) = &mut *open.lock() {
                    open.spawn(carry(client, upstream.clone(), heard.clone()));
                }
            }
        });
        Self {
            address,
            connections,
            silence,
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

    /// Every open connection carries nothing from now on, and stays open. New ones work.
    pub async fn silence(&self) {
        // The acknowledgements of the last exchange get through first.
        tokio::time::sleep(Duration::from_millis(200)).await;
        self.silence.has_lost.store(false, Ordering::SeqCst);
        self.silence.begins.notify_waiters();
    }

    /// Whether a client has sent something into the last silence.
    pub fn has_lost(&self) -> bool {
        self.silence.has_lost.load(Ordering::SeqCst)
    }
}

async fn carry(mut client: TcpStream, upstream: String, silence: Arc<Silence>) {
    let Ok(mut server) = TcpStream::connect(upstream).await else {
        return;
    };
    tokio::select! {
        biased;
        () = silence.begins.notified() => {}
        _closed = tokio::io::copy_bidirectional(&mut client, &mut server) => return,
    }
    while let Ok(1..) = client.read(&mut [0; 1024]).await {
        silence.has_lost.store(true, Ordering::SeqCst);
    }
}
