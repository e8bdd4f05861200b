//! Getting girb, and finding out whether it works.

mod copies;
mod doctor;
mod packages;
mod shells;
