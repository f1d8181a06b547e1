//! What was acknowledged stays.

use crate::harness::{Mode, Site};

#[test]
fn a_receipt_outlives_a_kill_and_a_shutdown_in_every_mode() {
    for mode in Mode::ALL {
        let mut site = Site::new(mode).start();
        let mut player = site.veteran("ada");
        let submission = player.play_rhythm();
        let receipt = player.settle(&submission);
        assert_eq!(receipt["payment"], "paid");
        let wallet = player.standing();

        site.kill();
        site.restart();
        assert_eq!((player.settle(&submission), player.standing()), (receipt.clone(), wallet.clone()));
        site.stop();
        site.restart();
        assert_eq!((player.settle(&submission), player.standing()), (receipt, wallet));
    }
}
