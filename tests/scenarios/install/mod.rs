//! Getting girb, and finding out whether it works.

mod bundles;
mod clients;
mod doctor;
mod packages;
mod shells;
