//! Bearer tokens. Each is 256 random bits, so its SHA-256 is all that needs to be stored.

use aiq_evidence::official::Ground;
use aiq_evidence::{Digest, Role, Time, insist};
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{Row, query};

use crate::database::{Columns, millis, word};
use crate::{Error, Result, Session};

#[derive(Clone, Debug, Serialize)]
pub struct Token {
    /// The SHA-256 of the token.
    pub id: Digest,
    pub role: Role,
    pub label: String,
    pub created_at: Time,
    pub revoked: bool,
}

impl Session {
    /// Gives the token itself, which nothing can show again.
    pub async fn create_token(&mut self, role: Role, label: &str, now: Time) -> Result<String> {
        let mut random = [0; 32];
        getrandom::fill(&mut random)
            .map_err(|error| Error::Failed(format!("no randomness for a token: {error}")))?;
        let secret = format!("aiq_{role}_{}", hex::encode(random));
        let insert =
            query("INSERT INTO tokens VALUES ($1, $2, $3, $4, NULL)").bind(word(Digest::of(&secret)));
        insert.bind(word(role)).bind(label).bind(millis(now)).execute(self.db()).await?;
        Ok(secret)
    }

    pub async fn tokens(&mut self) -> Result<Vec<Token>> {
        query("SELECT * FROM tokens ORDER BY created_at, digest")
            .fetch_all(self.db())
            .await?
            .iter()
            .map(token)
            .collect()
    }

    /// Revokes the one token whose id begins with this text.
    pub async fn revoke_token(&mut self, start: &str, now: Time) -> Result<Token> {
        let (mut found, start) = (self.tokens().await?, start.trim().to_ascii_lowercase());
        found.retain(|token| !start.is_empty() && token.id.to_string().starts_with(&start));
        insist!(
            found.len() == 1,
            NotFound,
            "{} tokens have an id that begins so; aiq db token list shows them",
            found.len()
        );
        let update = query("UPDATE tokens SET revoked_at = coalesce(revoked_at, $1) WHERE digest = $2");
        update.bind(millis(now)).bind(word(found[0].id)).execute(self.db()).await?;
        Ok(Token { revoked: true, ..found.remove(0) })
    }

    /// The id of a token that is the role's.
    pub async fn authenticate(&mut self, secret: &str, role: Role) -> Result<Digest> {
        let select = query("SELECT * FROM tokens WHERE digest = $1").bind(word(Digest::of(secret)));
        let row = select.fetch_optional(self.db()).await?;
        let token = token(&row.ok_or_else(|| Ground::Unauthenticated.because("the token is unknown"))?)?;
        insist!(!token.revoked, Unauthenticated, "the token is revoked");
        insist!(token.role == role, WrongRole, "the token is a {}'s, and a {role}'s is needed", token.role);
        Ok(token.id)
    }
}

fn token(row: &AnyRow) -> Result<Token> {
    Ok(Token {
        id: row.word("digest")?,
        role: row.word("role")?,
        label: row.try_get("label")?,
        created_at: row.time("created_at")?,
        revoked: row.try_get::<Option<i64>, _>("revoked_at")?.is_some(),
    })
}
