//! The plugin, of which each of Envoy's workers has one: it reads the settings and keeps the time.

use std::{rc::Rc, time::Duration};

use proxy_wasm::{
    hostcalls,
    traits::{Context, HttpContext, RootContext},
    types::{ContextType, LogLevel},
};

use crate::{
    config::Config,
    filter::{Filter, Shared},
};

/// A stream has no timer of its own, so a wait may last up to this much longer than was set.
const TICK: Duration = Duration::from_millis(50);

proxy_wasm::main! {{
    proxy_wasm::set_log_level(LogLevel::Warn);
    proxy_wasm::set_root_context(|_| Box::new(Plugin::default()));
}}

#[derive(Default)]
struct Plugin {
    /// `None` until the settings are read.
    shared: Option<Rc<Shared>>,
}

impl RootContext for Plugin {
    fn on_configure(&mut self, _: usize) -> bool {
        match Config::parse(&self.get_plugin_configuration().unwrap_or_default()) {
            Ok(config) => {
                self.shared = Some(Rc::new(Shared { config, streams: Default::default() }));
                self.set_tick_period(TICK);
                true
            }
            Err(error) => {
                log::error!("sniffgate's settings are not valid: {}", error.to_string().escape_debug());
                false
            }
        }
    }

    /// Releases each response whose wait is over.
    fn on_tick(&mut self) {
        let Some(shared) = &self.shared else { return };
        let late: Vec<u32> = (shared.streams.borrow_mut().iter_mut())
            .filter_map(|(&id, stream)| stream.on_tick(TICK).then_some(id))
            .collect();
        for id in late {
            if hostcalls::set_effective_context(id).is_ok() && shared.report(id, |_| {}).is_some() {
                hostcalls::resume_http_response().expect("Envoy resumes a paused response");
            }
        }
    }

    fn get_type(&self) -> Option<ContextType> {
        Some(ContextType::HttpContext)
    }

    fn create_http_context(&self, id: u32) -> Option<Box<dyn HttpContext>> {
        Some(Box::new(Filter { id, shared: Rc::clone(self.shared.as_ref()?) }))
    }
}

impl Context for Plugin {}
