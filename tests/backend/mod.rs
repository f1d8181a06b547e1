//! What a studio's backend uses: the feed, transactions, and changes to the economy. Logins are tested in
//! clients/web/tests, against a real OpenID provider.

mod economy_changes;
mod feed;
mod live_config;
mod transactions;
