//! A Ruby process as the core sees it.
