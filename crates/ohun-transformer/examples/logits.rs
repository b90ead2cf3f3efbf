//! Prints a model's sub-word ids and logits for each line of standard input, as JSON Lines.
//! The benchmarks compare them with Python's. A `restorer` takes Yorùbá text, a tab and an answer.
//!
//! ```sh
//! echo 'Ada flew to Lagos' | cargo run --release --example logits tagger hf:dslim/bert-base-NER
//! echo 'Ada flew to Lagos' | cargo run --release --example logits masked-lm hf:FacebookAI/roberta-base
//! ```

use std::error::Error;
use std::io;

use ohun_transformer::{
    Generation, LanguageModel, Options, Source, Transformer, forward_masked_lm,
};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, head, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: logits tagger|masked-lm|restorer MODEL".into());
    };
    let source = Source::new(name);
    let text = io::read_to_string(io::stdin())?;
    let sentences: Vec<Vec<_>> = text.lines().map(|line| line.split(' ').collect()).collect();
    let outputs = match head.as_str() {
        "masked-lm" => forward_masked_lm(&source, &sentences)?,
        "restorer" => {
            let yoruba = ohun::text::Orthography::builtin("yor")?;
            let model = LanguageModel::open(&source, &yoruba, Generation::default())?;
            let pairs = text.lines().filter_map(|line| line.split_once('\t'));
            pairs.map(|(text, answer)| model.forward(text, answer)).collect::<Result<_, _>>()?
        }
        _ => {
            let model =
                Transformer::open(&source, Options { as_typed: true, ..Options::default() })?;
            sentences.iter().map(|words| model.forward(words)).collect::<Result<_, _>>()?
        }
    };
    for reading in outputs {
        println!("{}", serde_json::to_string(&reading)?);
    }
    Ok(())
}
