//! Gives standard input to one of the library's calls. `benchmarks/sweep.py` times it.
//!
//! ```sh
//! echo 'Ade lo si oja' | cargo run --release --example filter restore yor
//! ```

use std::error::Error;
use std::io;

use ohun::text::{Orthography, Strip};
use ohun::{Restorer, Tagger};

fn main() -> Result<(), Box<dyn Error>> {
    let usage = "usage: filter restore|annotate|check|tag|strip|normalize LANG";
    let [_, call, language] = &Vec::from_iter(std::env::args())[..] else {
        return Err(usage.into());
    };
    let text = &io::read_to_string(io::stdin())?;
    let result = match call.as_str() {
        "restore" => Restorer::builtin(language)?.restore(text),
        "annotate" => {
            format!("{} words\n", Restorer::builtin(language)?.annotate(text, &[]).words.len())
        }
        "check" => format!("{} findings\n", Restorer::builtin(language)?.check(text).len()),
        "tag" => format!("{} entities\n", Tagger::builtin(language)?.tag(text).entities.len()),
        "strip" => Orthography::builtin(language)?.strip(text, Strip::Marks),
        "normalize" => Orthography::builtin(language)?.normalize(text),
        _ => return Err(usage.into()),
    };
    print!("{result}");
    Ok(())
}
