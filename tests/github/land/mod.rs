//! `land_branch`.
