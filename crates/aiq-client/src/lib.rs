//! Calls a gateway as one role. Every call can be repeated, so each is tried again after a passing fault.

mod address;
mod publisher;

use std::fs::File;
use std::io::{self, Seek};
use std::time::Duration;

use aiq_evidence::official::{Ground, Refusal};
use aiq_evidence::wire::{
    Application, Claim, Due, Lease, Listed, Receipt, Refused, Registration, Release, Submission,
};
use aiq_evidence::{Artifacts, Class, Digest, Role, RunId, bundle, json};
use miette::miette;
use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

pub use crate::address::Address;
pub use crate::publisher::Publisher;

const PAUSES: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1500)];
/// For one whole request, which can be a bundle of several gigabytes.
const TIMEOUT: Duration = Duration::from_secs(1800);
const PUBLIC_TIMEOUT: Duration = Duration::from_secs(60);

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

pub struct Gateway {
    client: Client,
    address: Url,
    token: Option<String>,
}

impl Gateway {
    pub fn new(address: &Address, token: &str) -> miette::Result<Self> {
        HeaderValue::from_str(token.trim()).map_err(|_| miette!("the token holds a control character"))?;
        Ok(Self {
            client: address.client(TIMEOUT)?,
            address: address.url().clone(),
            token: Some(token.trim().into()),
        })
    }

    /// For the routes that need no token.
    pub fn public(address: &Address) -> miette::Result<Self> {
        Ok(Self { client: address.client(PUBLIC_TIMEOUT)?, address: address.url().clone(), token: None })
    }

    /// The digest of the reference in force, once the gateway's store has answered.
    pub fn reference(&self) -> Result<Option<Digest>> {
        #[derive(Deserialize)]
        struct Readiness {
            reference: Option<Digest>,
        }
        Ok(self.get::<Readiness>("readiness")?.reference)
    }

    /// Asks whether the gateway takes this token for the role.
    pub fn check_token(&self, role: Role) -> Result<()> {
        self.get::<Role>(&format!("tokens/{role}")).map(drop)
    }

    /// `None` if the gateway does not know the run.
    pub fn listed(&self, run: &RunId, class: Class) -> Result<Option<Listed>> {
        let listing = if class == Class::Calibration { "calibration/" } else { "" };
        match self.get(&format!("{listing}runs/{run}")) {
            Err(Error::Refused(Refusal { code: Ground::NotFound, .. })) => Ok(None),
            found => found.map(Some),
        }
    }

    /// A signed file that is public, byte for byte.
    pub fn evidence(&self, digest: Digest) -> Result<Vec<u8>> {
        let request = || Ok(self.client.get(self.url(&format!("evidence/{digest}"))));
        Ok(self.exchange(request, |response| response.bytes().map_err(unreachable))?.into())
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
        self.get("publications/due")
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

    fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.exchange(|| Ok(self.client.get(self.url(path))), document)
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
            let response =
                self.token.iter().fold(request()?, RequestBuilder::bearer_auth).send().map_err(unreachable);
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
