//! One request of an agent who is signed in.

use std::{fmt::Display, str::FromStr};

use anyhow::{Context, anyhow};
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use maud::{Markup, html};
use umpire_api::{Right, StaffToken};
use umpire_core::Instant;
use umpire_explain::Clock;

use crate::ledger::Connection;

const FORM_KEY: &str = "form_key";

/// A query's or a form's names and values.
pub(super) struct Fields(pub(super) Vec<(String, String)>);

impl Fields {
    pub(super) fn read(bytes: &[u8]) -> Self {
        Self(serde_urlencoded::from_bytes(bytes).unwrap_or_default())
    }

    /// Empty if it is absent.
    pub(super) fn text(&self, name: &str) -> &str {
        self.0.iter().find(|(other, _)| other == name).map_or("", |(_, value)| value)
    }

    /// None if it is empty.
    pub(super) fn optional<T: FromStr<Err: Display>>(&self, name: &str) -> anyhow::Result<Option<T>> {
        let given = Some(self.text(name)).filter(|text| !text.is_empty());
        given.map(str::parse).transpose().map_err(|error| anyhow!("{name}: {error}"))
    }

    /// None if it is empty.
    pub(super) fn number<T: FromStr>(&self, name: &str) -> anyhow::Result<Option<T>> {
        let given = Some(self.text(name).trim()).filter(|text| !text.is_empty());
        let refused =
            |text: &str| anyhow!("The {name} can't be {text:.40}: it is a whole number, within its limits.");
        given.map(|text| text.parse().map_err(|_| refused(text))).transpose()
    }

    /// The end of a day by UTC, or None if it is empty.
    pub(super) fn end_of_day(&self, name: &str) -> anyhow::Result<Option<Instant>> {
        let end = |day: &str| {
            anyhow::Ok(day.parse::<Date>()?.tomorrow()?.to_zoned(TimeZone::UTC)?.timestamp().as_millisecond())
        };
        let given = Some(self.text(name).trim()).filter(|text| !text.is_empty());
        given
            .map(|day| end(day).map_err(|_| anyhow!("{day:.40} is not a date such as 2026-10-31.")))
            .transpose()
    }

    pub(super) fn required<T: FromStr<Err: Display>>(&self, name: &str) -> anyhow::Result<T> {
        self.optional(name)?.with_context(|| format!("{name} is missing"))
    }
}

pub(super) struct Visit {
    pub(super) ledger: Connection,
    pub(super) agent: StaffToken,
    pub(super) fields: Fields,
    pub(super) clock: Clock,
    /// What the agent has just changed.
    pub(super) notice: Option<String>,
    /// It goes in every form. Another site can't read the token, so it can't work this out.
    form_key: blake3::Hash,
}

impl Visit {
    /// Asks the service whose the token is, so one that has been revoked gets no page at all.
    pub(super) fn begin(api: &str, token: &str, fields: Fields) -> anyhow::Result<Self> {
        let ledger = Connection::to(api, token);
        Ok(Self {
            agent: ledger.client.token()?,
            ledger,
            fields,
            notice: None,
            clock: Clock(Timestamp::now().to_zoned(TimeZone::UTC)),
            form_key: blake3::derive_key("umpire console form", token.as_bytes()).into(),
        })
    }

    /// Only for leaving out buttons that would be refused. The service does the refusing.
    pub(super) fn may(&self, right: Right) -> bool {
        self.agent.policy.may.contains(&right)
    }

    pub(super) fn has_own_form(&self) -> bool {
        // Hashes are compared in constant time.
        self.fields.text(FORM_KEY).parse::<blake3::Hash>().is_ok_and(|given| given == self.form_key)
    }

    /// A form that changes something.
    pub(super) fn form(&self, action: &str, content: Markup) -> Markup {
        html! {
            form method="post" action=(action) {
                input type="hidden" name=(FORM_KEY) value=(self.form_key);
                (content)
            }
        }
    }
}
