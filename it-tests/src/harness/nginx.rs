//! A real nginx on loopback, as an ingress or as a forward proxy.

use tempfile::TempDir;
use tokio::net::TcpStream;

use super::{Identity, Process, eventually, free_port, tool};

pub struct Nginx {
    address: String,
    _process: Process,
    folder: TempDir,
}

impl Nginx {
    /// `servers` holds `server` blocks, in which `ADDRESS` stands for where it listens.
    pub async fn start(servers: &str, identity: Option<&Identity>) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let write = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).expect("a writable folder");
        };
        let address = format!("127.0.0.1:{}", free_port());
        let mut http = servers.replace("ADDRESS", &address);
        if let Some(Identity { cert, key }) = identity {
            write("tls.pem", &format!("{cert}{key}"));
            http += "ssl_certificate tls.pem; ssl_certificate_key tls.pem;";
        }
        for module in ["client_body", "proxy", "fastcgi", "scgi", "uwsgi"] {
            http += &format!("{module}_temp_path temporary;");
        }
        // The default user's group may not exist. Only root's nginx reads `user` at all.
        let process = "user root; daemon off; master_process off; pid pid; events {}";
        let config = format!("{process} http {{ access_log access.log; {http} }}");
        write("nginx.conf", &config);

        let mut command = tool("nginx");
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]);
        let mut process = Process::spawn("nginx", command.arg(folder.path()));
        eventually("nginx listens", async || {
            assert_eq!(process.exit_status(), None);
            TcpStream::connect(&address).await.ok()
        })
        .await;
        Self {
            address,
            _process: process,
            folder,
        }
    }

    /// A forward proxy whose every tunnel leads to `upstream`. It demands the user `user` with the
    /// password `p@ss`.
    pub async fn tunnel_to(upstream: &str) -> Self {
        let server = format!(
            "server {{
                listen ADDRESS;
                if ($http_proxy_authorization != 'Basic dXNlcjpwQHNz') {{ return 407; }}
                tunnel_pass {upstream};
            }}"
        );
        Self::start(&server, None).await
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// The URL of a forward proxy, with its credentials.
    pub fn proxy_url(&self) -> String {
        format!("http://user:p%40ss@{}", self.address)
    }

    /// A request or a tunnel is logged once it has ended.
    pub fn access_log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("access.log")).unwrap_or_default()
    }
}
