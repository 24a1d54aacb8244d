//! Names that are checked once, when they are made, and can be trusted in an argv afterwards.

mod branch;
mod fingerprint;
mod literal_path;
mod object_id;
mod path;
mod remote;
mod revision;

pub use branch::BranchName;
pub use fingerprint::Fingerprint;
pub use literal_path::LiteralPath;
pub use object_id::ObjectId;
pub use path::{AbsolutePath, RepoPath};
pub use remote::RemoteName;
pub use revision::{Base, Revision};

/// Makes a name a JSON string, through its `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;
