//! Leaves no temporary file behind when the program is told to stop.

/// On Ctrl-C or SIGTERM, removes the unfinished files and then ends as the signal would have.
#[cfg(unix)]
pub fn clean_up_on_signals() -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            ohun_store::discard_unfinished(|| drop(emulate_default_handler(signal)));
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn clean_up_on_signals() -> std::io::Result<()> {
    Ok(())
}
