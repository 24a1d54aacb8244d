//! The list of tools, and the calls by name. Every front end takes its schemas from here.

use std::sync::Arc;

use serde_json::Value;

use crate::ops::bare::Layout;
use crate::ops::managed::ListManaged;
use crate::session::contain_panic;
use crate::tool::{Call, Listing, Tool, ToolInfo};
use crate::{
    Code, Effect, Envelope, Error, Policy, Query, Reply, Repo, Result, Session, Toolbox, Toolset,
    text, tools,
};

impl Toolbox {
    /// Adds a tool of your own, which is listed, judged by the policy and called like the others.
    ///
    /// It replaces any tool of the same name, so that a tool in a later release can't displace
    /// yours. If it calls that name itself, through [`Call::session`], it reaches the one replaced.
    #[must_use]
    pub fn with_tool(mut self, tool: impl Tool) -> Self {
        self.tools.0.push(Arc::new(tool));
        self
    }

    /// The tools in the order that hosts show them, without those that were replaced.
    fn listings(&self) -> Vec<&dyn Listing> {
        let mut all = Vec::<&dyn Listing>::from_iter(built_in().map(|tool| tool as &dyn Listing));
        for added in &self.tools.0 {
            all.retain(|tool| tool.name() != added.name());
            all.push(&**added);
        }
        all
    }

    pub(crate) fn listing(&self, name: &str) -> Option<&dyn Listing> {
        self.listings().into_iter().find(|tool| tool.name() == name)
    }

    /// Whether some call of the tool `name` changes the repository or a remote.
    pub fn can_change(&self, name: &str) -> bool {
        let is_change = |effect| !matches!(effect, &Effect::Read | &Effect::Fetch);
        self.listing(name).is_some_and(|tool| tool.effects().iter().any(is_change))
    }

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
        self.tools_and(|_, _| false)
    }

    /// [`Self::tools`] for a list that must not change afterwards. Where there is no remote yet it has
    /// GitHub's tools too, since `add_remote` may make them apply.
    pub fn lasting_tools(&self) -> Vec<ToolInfo> {
        self.tools_and(|toolset, repo| {
            toolset == Toolset::Github && repo.is_none_or(|repo| repo.remotes().is_empty())
        })
    }

    fn tools_and(&self, is_wanted: impl Fn(Toolset, Option<&Repo>) -> bool) -> Vec<ToolInfo> {
        let repo = self.repo().ok();
        let is_in_layout = self.layout_place().is_ok_and(|place| Layout::of(&place).is_some());
        let policy = self.policy(repo.as_ref());
        let toolsets = Vec::from_iter(Toolset::ALL.iter().filter(|toolset| {
            let (toolset, repo) = (**toolset, repo.as_ref());
            policy.offers(toolset)
                && (applies(toolset, repo, &policy, is_in_layout) || is_wanted(toolset, repo))
        }));
        let is_usable = |tool: &&dyn Listing| {
            toolsets.contains(&&tool.toolset())
                && policy.judge(tool.name(), tool.toolset(), tool.required_effects()).is_ok()
        };
        self.toolbox.listings().into_iter().filter(is_usable).map(Listing::info).collect()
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
        let result = contain_panic(|| {
            self.cancel.check()?;
            match self.toolbox.tools.0.iter().rposition(|added| added.name() == tool) {
                Some(index) => self.call_added(index, arguments, is_dry_run),
                None => self.call_built_in(tool, arguments, is_dry_run),
            }
        });
        self.seal(result)
    }

    /// Our tools act only through requests, whose effects the driver judges one by one.
    fn call_built_in(&self, name: &str, arguments: Value, is_dry_run: bool) -> Result<Reply> {
        let tool = built_in().find(|tool| tool.name() == name).ok_or_else(|| {
            let name = text::quoted_within(name, 80);
            Error::new(Code::UnknownTool, format_args!("there is no tool {name}"))
        })?;
        if !self.toolbox.policy.allows_tool(name) {
            self.toolbox.policy.judge(name, tool.toolset(), &[])?;
        }
        let call = Call::new(tool, self, is_dry_run);
        Ok(call.name_the_place(tool.run(&call, arguments)?))
    }

    /// An added tool may act without a request, so it is judged before it starts.
    fn call_added(&self, index: usize, arguments: Value, is_dry_run: bool) -> Result<Reply> {
        let mut session = self.clone();
        let tool = session.toolbox.tools.0.remove(index);
        let policy = self.policy(self.repo().ok().as_ref());
        policy.judge(tool.name(), tool.toolset(), tool.required_effects())?;
        tool.run(&Call::new(&*tool, &session, is_dry_run), arguments)
    }
}

fn built_in() -> impl Iterator<Item = &'static dyn Listing> {
    tools::GROUPS.iter().copied().flatten().copied()
}

/// Every tool of BranchMe's own, wherever it applies.
pub fn catalog() -> Vec<ToolInfo> {
    built_in().map(Listing::info).collect()
}

fn applies(toolset: Toolset, repo: Option<&Repo>, policy: &Policy, is_in_layout: bool) -> bool {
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
        // Otherwise a model would see two ways to make a worktree.
        (Toolset::Managed, _) if policy.names(toolset) => !repo.is_some_and(Repo::is_bare),
        (Toolset::Managed, Some(repo)) => {
            ListManaged::default().read(repo).is_ok_and(|all| !all.is_empty())
        }
        (Toolset::Bare, _) => is_in_layout,
        _ => toolset == Toolset::Git,
    }
}
