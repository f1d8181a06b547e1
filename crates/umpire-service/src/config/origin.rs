//! The entries of `http.cors_origins`.

/// An origin. `*.` before its host stands for any subdomain, and `*` as its port for any port.
pub(crate) struct OriginPattern {
    scheme: String,
    host: String,
    /// Empty for the scheme's usual port, which browsers leave out.
    port: String,
}

impl OriginPattern {
    /// None, if no browser could send an origin that matches.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (scheme, rest) = text.split_once("://")?;
        // An IPv6 address has colons of its own, inside its brackets.
        let (host, port) = rest.rsplit_once(':').filter(|_| !rest.ends_with(']')).unwrap_or((rest, ""));
        let port = if matches!((scheme, port), ("https", "443") | ("http", "80")) { "" } else { port };
        let name = host.strip_prefix("*.").unwrap_or(host);
        let is_host = !name.is_empty() && !name.contains(['*', '@', '?', '#', '/', ',']);
        let is_port = matches!(port, "" | "*") || port.parse::<u16>().is_ok();
        (is_host && is_port && !scheme.contains('*')).then(|| Self {
            scheme: scheme.to_owned(),
            host: host.to_owned(),
            port: port.to_owned(),
        })
    }

    /// Whether this allows a request's `Origin`.
    pub(crate) fn matches(&self, origin: &str) -> bool {
        let Some(origin) = Self::parse(origin) else { return false };
        let host_matches = match self.host.strip_prefix('*') {
            Some(dot_and_domain) => origin.host.ends_with(dot_and_domain),
            None => origin.host == self.host,
        };
        origin.scheme == self.scheme && host_matches && (self.port == "*" || origin.port == self.port)
    }
}
