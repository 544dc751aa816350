//! End to end: the built program against real sockets, origins and browsers.

#![cfg(unix)]

mod cli;
mod demo;
mod guard;
mod manual;
mod proxy;
mod real;
mod support;
