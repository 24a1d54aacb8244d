mod copy_saved;
mod expire;

pub use copy_saved::{Copied, CopySaved};
pub use expire::{Expire, Expired};
