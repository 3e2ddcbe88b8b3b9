//! Where settings were written. Each place has other fields, and so other remedies.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Connection,
    /// The settings come from a TemporalConnection, or a Connection of `temporal.io`.
    WorkerConnection,
    /// Temporal Cloud gave the address, and a Cloud Connection the credentials.
    CloudNamespace,
    CommandLine,
}

/// Each remedy is a clause in the imperative, without its full stop.
pub struct Remedies {
    pub turn_tls_on: &'static str,
    pub turn_tls_off: &'static str,
    pub set_server_name: &'static str,
    pub give_authority: &'static str,
    pub give_credentials: &'static str,
}

const CONNECTION: Remedies = Remedies {
    turn_tls_on: "set tls: true",
    turn_tls_off: "remove tls, tlsServerName and the certificates, and for a key or a token set \
                   allowPlaintextCredentials: true",
    set_server_name: "Set tlsServerName",
    give_authority: "Give the CA that signed it as caCert or ca.crt",
    give_credentials: "Give the Connection an API key or a client certificate. To send a key \
                       without TLS, set allowPlaintextCredentials: true",
};

impl Origin {
    pub const fn remedies(self) -> Remedies {
        match self {
            Self::Connection => CONNECTION,
            Self::WorkerConnection => Remedies {
                turn_tls_on: "set tls.serverName to its host name",
                turn_tls_off: "remove every field but hostPort",
                set_server_name: "Set tls.serverName",
                give_authority: "Put the CA that signed it into a Secret, and name that in \
                                 tls.caCertSecretRef",
                give_credentials: "Set apiKeySecretRef or mutualTLSSecretRef",
            },
            Self::CloudNamespace => Remedies {
                turn_tls_off: "check what intercepts the operator's traffic to Temporal Cloud",
                set_server_name: "Have the proxy in front of it set the host name",
                ..CONNECTION
            },
            Self::CommandLine => Remedies {
                turn_tls_on: "add --tls",
                turn_tls_off: "remove the --tls flags, and for a key add \
                               --allow-plaintext-credentials",
                set_server_name: "Set --tls-server-name",
                give_authority: "Give the CA that signed it with --tls-ca-path",
                give_credentials: "Give --api-key, or --tls-cert-path and --tls-key-path. To send \
                                   a key without TLS, add --allow-plaintext-credentials",
            },
        }
    }
}
