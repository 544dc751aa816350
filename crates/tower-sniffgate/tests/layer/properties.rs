//! The layer agrees with the policy, however a body is cut into frames.

use proptest::{collection::vec, prelude::*, sample::Index};
use tower_sniffgate::{Mode, SniffLayer};

use crate::{arbitrary::*, support::*};

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn framing_changes_neither_the_head_nor_the_body(
        settings in settings(Mode::ALL), origin in origin(), (coding, body) in body(), cuts in vec(any::<Index>(), 0..12), is_sized: bool,
    ) {
        let layer = SniffLayer::from(settings.clone().probe(false).build());
        let origin = origin.with("content-encoding", coding);
        let mut cuts: Vec<_> = cuts.iter().map(|cut| cut.index(body.len() + 1)).chain([0, body.len()]).collect();
        cuts.sort_unstable();
        let frames: Vec<_> = cuts.windows(2).map(|cut| data(&body[cut[0]..cut[1]])).collect();
        let script = Script::new(frames.iter().flat_map(|frame| [pause(1), frame.clone()]));

        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let (sent, replayed) = runtime.block_on(origin.streams(&layer, if is_sized { script.sized() } else { script }));
        prop_assert_eq!(runtime.block_on(drain(replayed)), frames);
        prop_assert_eq!(&sent.headers, &origin.sends(&settings, &body).headers);
        prop_assert_eq!(&sent.headers, &origin.sends_pieces(&settings, body.chunks(1)).headers);
    }
}
