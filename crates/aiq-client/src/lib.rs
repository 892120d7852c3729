//! Calls a gateway as one role. Every call can be repeated, so each is tried again after a passing fault.

mod publisher;

use std::fs::File;
use std::io::{self, Seek};
use std::time::Duration;

use aiq_evidence::official::{Ground, Refusal};
use aiq_evidence::wire::{
    Application, Claim, Due, Lease, Receipt, Refused, Registration, Release, Submission,
};
use aiq_evidence::{Artifacts, Digest, Role, bundle, json};
use miette::{IntoDiagnostic, miette};
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use serde::de::DeserializeOwned;
use url::{Host, Url};

pub use crate::publisher::Publisher;

const PAUSES: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1500)];
/// For one whole request, which can be a bundle of several gigabytes.
const TIMEOUT: Duration = Duration::from_secs(1800);

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("the gateway refuses: {0}")]
    Refused(Refusal),
    #[error("the gateway cannot be reached: {0}")]
    #[diagnostic(help("nothing is lost; run the same command again later"))]
    Unreachable(String),
    #[error("{0}")]
    Local(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Local(error.to_string())
    }
}

/// The signed documents that are posted whole.
#[derive(Clone, Copy, Debug)]
pub enum Document {
    Admission,
    Publication,
    Withdrawal,
    Disclosure,
    Speed,
}

/// A gateway's address, to which it is safe to send a token.
#[derive(Clone, Debug)]
pub struct Address(Url);

impl std::str::FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let url = Url::parse(&format!("{}/", text.trim().trim_end_matches('/')));
        let address = url.map(Self).map_err(|_| "a gateway's address begins with https://")?;
        match address.0.scheme() {
            _ if !address.0.username().is_empty() || address.0.query().is_some() => {
                Err("a gateway's address has no login or query")
            }
            "https" => Ok(address),
            "http" if address.is_loopback() => Ok(address),
            _ => Err(
                "a gateway's address begins with https://, or with http:// on loopback, since tokens go to it",
            ),
        }
    }
}

impl Address {
    fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}

pub struct Gateway {
    client: Client,
    address: Url,
    token: String,
}

impl Gateway {
    /// Reads the role's token, and no other, from the environment.
    pub fn as_role(address: &Address, role: Role) -> miette::Result<Self> {
        let name = role.token_variable();
        let token = std::env::var(&name).ok().filter(|token| !token.trim().is_empty());
        let help = format!("the gateway's operator makes one with aiq db token create {role}");
        Self::new(address, &token.ok_or_else(|| miette!(help = help, "{name} is not set"))?)
    }

    pub fn new(address: &Address, token: &str) -> miette::Result<Self> {
        HeaderValue::from_str(token.trim()).map_err(|_| miette!("the token holds a control character"))?;
        let builder = Client::builder().connect_timeout(Duration::from_secs(20)).timeout(TIMEOUT);
        let builder = builder.redirect(reqwest::redirect::Policy::none());
        let builder = if address.is_loopback() { builder.no_proxy() } else { builder };
        let builder = if address.0.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
        Ok(Self {
            client: builder.build().into_diagnostic()?,
            address: address.0.clone(),
            token: token.trim().into(),
        })
    }

    pub fn register(&self, application: &Application) -> Result<Registration> {
        self.post("registrations", &json::compact(application))
    }

    /// Sends a package's envelope, and then whichever of its artifacts the gateway lacks.
    pub fn submit(&self, envelope: &[u8], artifacts: &Artifacts, digests: &[Digest]) -> Result<Submission> {
        let mut submission: Submission = self.post("submissions", envelope)?;
        while let Some(rest @ [_, ..]) = digests.get(submission.held as usize..) {
            let mut file = tempfile::tempfile()?;
            bundle::write(artifacts, rest, io::BufWriter::new(&mut file))?;
            let (held, url) = (
                submission.held,
                self.url(&format!("submissions/{}/artifacts/{}", submission.package, submission.held)),
            );
            let request = || -> Result<_> {
                (&file).rewind()?;
                Ok(self.client.post(url.clone()).body(file.try_clone()?))
            };
            submission = self.exchange(request, document)?;
            if submission.held <= held {
                return Err(Error::Unreachable("it took a bundle and holds no more than before".into()));
            }
        }
        Ok(submission)
    }

    pub fn claim(&self, seconds: u32) -> Result<Option<Claim>> {
        self.post("claims", &json::compact(&Lease { seconds }))
    }

    pub fn renew(&self, claim: &Claim, seconds: u32) -> Result<Claim> {
        self.post(&under(claim, "renew"), &json::compact(&Lease { seconds }))
    }

    pub fn release(&self, claim: &Claim, reason: String) -> Result<()> {
        self.post(&under(claim, "release"), &json::compact(&Release { reason }))
    }

    /// The claim's envelope, or its bundle at this position, in a temporary file.
    pub fn fetch(&self, claim: &Claim, position: Option<u64>) -> Result<File> {
        let url =
            self.url(&under(claim, &position.map_or("envelope".into(), |at| format!("artifacts/{at}"))));
        self.exchange(
            || Ok(self.client.get(url.clone())),
            |mut response| {
                let mut file = tempfile::tempfile()?;
                response.copy_to(&mut file).map_err(unreachable)?;
                Ok(file.rewind().map(|()| file)?)
            },
        )
    }

    /// Ends a claim with a signed attestation or objection.
    pub fn conclude(&self, claim: &Claim, envelope: &[u8]) -> Result<Receipt> {
        self.post(&format!("verifications?package={}&attempt={}", claim.package, claim.attempt), envelope)
    }

    pub fn due(&self) -> Result<Vec<Due>> {
        self.exchange(|| Ok(self.client.get(self.url("publications/due"))), document)
    }

    pub fn send(&self, kind: Document, envelope: &[u8]) -> Result<Receipt> {
        let path = match kind {
            Document::Admission => "admissions",
            Document::Publication => "publications",
            Document::Withdrawal => "withdrawals",
            Document::Disclosure => "disclosures",
            Document::Speed => "speed",
        };
        self.post(path, envelope)
    }

    fn post<T: DeserializeOwned>(&self, path: &str, body: &[u8]) -> Result<T> {
        let request = || self.client.post(self.url(path)).header(CONTENT_TYPE, "application/json");
        self.exchange(|| Ok(request().body(body.to_vec())), document)
    }

    fn url(&self, path: &str) -> Url {
        self.address.join(&format!("api/{path}")).expect("the path is relative")
    }

    fn exchange<T>(
        &self,
        request: impl Fn() -> Result<RequestBuilder>,
        read: impl Fn(Response) -> Result<T>,
    ) -> Result<T> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let response = request()?.bearer_auth(&self.token).send().map_err(unreachable);
            match (response.and_then(accepted).and_then(&read), pauses.next()) {
                (Err(Error::Unreachable(_)), Some(pause)) => std::thread::sleep(pause),
                (result, _) => return result,
            }
        }
    }
}

fn under(claim: &Claim, rest: &str) -> String {
    format!("claims/{}/{}/{rest}", claim.package, claim.attempt)
}

fn accepted(response: Response) -> Result<Response> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    Err(match document::<Refused>(response).map(|refused| refused.error) {
        Ok(error) if matches!(error.code, Ground::Unavailable | Ground::RateLimited) => {
            Error::Unreachable(error.message)
        }
        Ok(error) => Error::Refused(error),
        Err(_) if status.is_server_error() || status.as_u16() == 429 => {
            Error::Unreachable(format!("it answers {status}"))
        }
        Err(_) => Error::Local(format!(
            "the gateway's address answers {status}, not as a gateway would; check it and its proxy"
        )),
    })
}

fn document<T: DeserializeOwned>(response: Response) -> Result<T> {
    let parsed = json::parse(&response.bytes().map_err(unreachable)?);
    parsed.map_err(|error| Error::Local(format!("the answer is not a gateway's: {error}")))
}

fn unreachable(error: reqwest::Error) -> Error {
    Error::Unreachable(format!("{:#}", miette::Report::from_err(error)))
}
