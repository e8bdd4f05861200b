//! Turns Markdown and untrusted text into terminal output.
