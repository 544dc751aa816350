//! The plugin, of which each of Envoy's workers has one: it reads the settings and keeps the time.

use std::{rc::Rc, time::Duration};

use proxy_wasm::{
    hostcalls,
    traits::{Context, HttpContext, RootContext},
    types::{ContextType, LogLevel},
};

use crate::{
    filter::{Filter, Shared},
    held::Progress,
    settings::Settings,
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
        match Settings::parse(&self.get_plugin_configuration().unwrap_or_default()) {
            Ok(settings) => {
                self.shared = Some(Rc::new(Shared { settings, held: Default::default() }));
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
        let policy = &shared.settings.policy;
        let mut held = shared.held.borrow_mut();
        let late: Vec<u32> = (held.iter_mut())
            .filter_map(|(&stream, response)| {
                (response.on_tick(policy, TICK) == Progress::Ready).then_some(stream)
            })
            .collect();
        for stream in late {
            if let Some(response) = held.remove(&stream)
                && hostcalls::set_effective_context(stream).is_ok()
            {
                response.finish(policy);
                hostcalls::resume_http_response().expect("Envoy resumes a paused response");
            }
        }
    }

    fn get_type(&self) -> Option<ContextType> {
        Some(ContextType::HttpContext)
    }

    fn create_http_context(&self, stream: u32) -> Option<Box<dyn HttpContext>> {
        Some(Box::new(Filter::new(stream, Rc::clone(self.shared.as_ref()?))))
    }
}

impl Context for Plugin {}
