//! Who is calling: the keys file, the tokens that its keys sign, and the logins of other issuers.

pub(crate) mod keys;
pub(crate) mod known_tokens;
pub(crate) mod logins;
pub(crate) mod tokens;
