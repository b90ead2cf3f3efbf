//! The `ohun` program.

use std::process::ExitCode;

/// Training frees and allocates large buffers at every step, which the system allocator returns
/// to the kernel each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // candle has a second thread pool, which only this variable can turn off. Its workers spin
    // while rayon's need the cores, and cost a third of training's speed.
    // SAFETY: no other thread exists yet that could be reading the environment.
    #[expect(unsafe_code)]
    unsafe {
        std::env::set_var("CANDLE_NUM_THREADS", "1");
    }
    ExitCode::from(ohun_cli::run(std::env::args_os()))
}
