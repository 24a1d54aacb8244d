use crate::catalog::Listing;

pub(super) const TOOLS: &[Listing] = &[];
