//! A program written against release 0.1 of both libraries. The check is that it still compiles.
//!
//! It names every public item with its signature, its traits and its auto traits, as rustdoc listed them for
//! that release. Never edit it to make a change compile: a change that breaks it would break users.

#![allow(dead_code, reason = "nothing here needs to run")]

use std::panic::{RefUnwindSafe, UnwindSafe};

/// `implements!(Type: Bounds)`, or `implements!([generics] Type: Bounds)`.
macro_rules! implements {
    ([$($generics:tt)*] $type:ty: $($bounds:tt)+) => {
        const _: () = {
            fn requires<T: $($bounds)+>() {}
            fn check<$($generics)*>() {
                requires::<$type>();
            }
        };
    };
    ($type:ty: $($bounds:tt)+) => {
        implements!([] $type: $($bounds)+);
    };
}

/// The enum has these variants, and `as` numbers them from 0 in this order.
macro_rules! numbered {
    ($type:ident: $($variant:ident),+) => {
        const _: () = {
            let numbers = [$($type::$variant as usize),+];
            let mut index = 0;
            while index < numbers.len() {
                assert!(numbers[index] == index, "a released variant has a new number");
                index += 1;
            }
        };
    };
}

mod engine;
mod layer;
mod service;

trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}

impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}
