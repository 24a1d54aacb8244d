//! The one list of tools, from which every door takes names, descriptions and schemas.

use serde_json::Value;

use crate::ops::bare::Layout;
use crate::session::contain_panic;
use crate::tool::{Call, Listing, ToolInfo};
use crate::{
    Code, Effect, Envelope, Error, Policy, Reply, Repo, Result, Session, Toolbox, Toolset, text,
    tools,
};

impl Toolbox {
    /// The tools that apply here and that the policy leaves something to do.
    pub async fn tools(&self) -> Vec<ToolInfo> {
        self.spawn(|session| Ok(session.tools())).await.unwrap_or_default()
    }

    /// Calls a tool by name.
    pub async fn call(&self, tool: &str, arguments: Value) -> Envelope {
        let tool = tool.to_owned();
        self.spawn(move |session| Ok(session.call(&tool, arguments)))
            .await
            .unwrap_or_else(Envelope::from)
    }

    /// [`Self::call`] that stops after the plan. A tool that only reads just runs.
    pub async fn dry_run(&self, tool: &str, arguments: Value) -> Envelope {
        let tool = tool.to_owned();
        self.spawn(move |session| Ok(session.dry_run(&tool, arguments)))
            .await
            .unwrap_or_else(Envelope::from)
    }
}

impl Session {
    /// See [`Toolbox::tools`].
    pub fn tools(&self) -> Vec<ToolInfo> {
        let repo = self.repo().ok();
        let is_in_layout = self.layout_place().is_ok_and(|place| Layout::of(&place).is_some());
        applicable(repo.as_ref(), is_in_layout, &self.policy(repo.as_ref()))
    }

    /// See [`Toolbox::call`].
    pub fn call(&self, tool: &str, arguments: Value) -> Envelope {
        self.dispatch(tool, arguments, false)
    }

    /// See [`Toolbox::dry_run`].
    pub fn dry_run(&self, tool: &str, arguments: Value) -> Envelope {
        self.dispatch(tool, arguments, true)
    }

    fn dispatch(&self, tool: &str, arguments: Value, is_dry_run: bool) -> Envelope {
        let call = Call::new(self, is_dry_run);
        let result = contain_panic(|| {
            self.cancel.check()?;
            dispatch(&call, tool, arguments)
        });
        self.seal(result)
    }
}

fn listings() -> impl Iterator<Item = &'static Listing> {
    tools::GROUPS.iter().copied().flatten()
}

/// Every tool, wherever it applies.
pub fn catalog() -> Vec<ToolInfo> {
    listings().map(|listing| (listing.describe)()).collect()
}

/// Whether some call of the tool `name` changes the repository or a remote.
pub(crate) fn can_change(name: &str) -> bool {
    let is_change = |effect| !matches!(effect, &Effect::Read | &Effect::Fetch);
    listings().any(|listing| listing.name == name && listing.effects.iter().any(is_change))
}

fn applicable(repo: Option<&Repo>, is_in_layout: bool, policy: &Policy) -> Vec<ToolInfo> {
    let is_usable =
        |tool: &ToolInfo| tool.effects.first().is_some_and(|effect| policy.allows(*effect));
    let toolsets: Vec<_> = Toolset::ALL
        .iter()
        .filter(|toolset| policy.offers(**toolset) && applies(**toolset, repo, is_in_layout))
        .collect();
    catalog()
        .into_iter()
        .filter(|tool| toolsets.contains(&&tool.toolset) && is_usable(tool))
        .collect()
}

fn applies(toolset: Toolset, repo: Option<&Repo>, is_in_layout: bool) -> bool {
    match (toolset, repo) {
        // Where a variable is mistyped the tools stay, so that a call can say so.
        #[cfg(feature = "github")]
        (Toolset::Github, Some(repo)) => {
            !crate::github::Site::of(repo).is_err_and(|error| error.code() == Code::NotOnGithub)
        }
        #[cfg(feature = "graphite")]
        (Toolset::Graphite, Some(repo)) => crate::graphite::applies(repo),
        #[cfg(feature = "herdr")]
        (Toolset::Herdr, Some(repo)) => crate::herdr::applies(repo.environment()),
        (Toolset::Managed, _) => !repo.is_some_and(Repo::is_bare),
        (Toolset::Bare, _) => is_in_layout,
        _ => toolset == Toolset::Git,
    }
}

fn dispatch(call: &Call<'_>, name: &str, arguments: Value) -> Result<Reply> {
    let added = call.session().toolbox.tools.0.iter().map(|listing| &**listing);
    match listings()
        .map(|listing| -> &Listing { listing })
        .chain(added)
        .find(|listing| listing.name == name)
    {
        Some(listing) => (listing.run)(call, arguments),
        None => Err(Error::new(
            Code::UnknownTool,
            format_args!("there is no tool {}", text::quoted_within(name, 80)),
        )),
    }
}
