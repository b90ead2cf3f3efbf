//! A stack of layers: a decoder, or either half of T5. A batch is one matrix that holds one
//! sequence after another, with no padding.

use candle_core::Tensor;
use ohun::train::Device;
use ohun_neural::train::ops::{
    Distances, Mask, Memory, Pattern, Sequences, attention, gather, recall, residual, rotate,
};
use ohun_neural::train::values;
use rayon::prelude::*;

use super::block::{Block, Norm, Side};
use super::layout::Layout;
use super::positions::{Positions, Rotary};
use crate::error::Result;
use crate::network::{Loader, Noise};

pub(super) struct Stack {
    blocks: Vec<Block>,
    norm: Norm,
    pattern: Pattern,
    key_heads: usize,
    rotary: Option<Rotary>,
    distances: Option<Distances>,
    device: Device,
}

/// What a stack remembers of one sequence: the KV cache.
#[derive(Clone, Default)]
pub(crate) struct Past {
    /// The tokens that it has read.
    pub length: usize,
    /// For each layer, the sequence's own keys and values.
    own: Vec<Memory>,
    /// For each layer, those of the encoder's output.
    source: Vec<Memory>,
}

/// What the rows of a batch attend to, besides their own sequence.
pub(super) enum Context<'a, 'b> {
    /// In training: the first sequence, which is how each of the others begins.
    Opening(Noise<'a>),
    /// Each sequence's past, which then includes it.
    Past(&'a mut [&'b mut Past]),
}

impl Stack {
    pub fn load(loader: &Loader<'_>, layout: &Layout, side: Side, seed: u64) -> Result<Self> {
        let load = |index| Block::load(loader, layout, side, index, seed);
        let mut pattern = Pattern::new(layout.heads, layout.head_width);
        pattern.is_causal = side == Side::Decoder;
        let (norm, rotary, distances) = match &layout.positions {
            Positions::Rotary(rotary) => ("model.norm".to_owned(), Some(rotary.clone()), None),
            Positions::Relative(buckets) => {
                // T5 has the scale in its weights, and one table of biases for all layers.
                pattern.scale = 1.0;
                let table = "block.0.layer.0.SelfAttention.relative_attention_bias.weight";
                let table = loader
                    .stored(&format!("{}.{table}", side.name()), &[buckets.count, layout.heads])?;
                let distances = buckets.distances(&values(&table.whole()?)?, !pattern.is_causal);
                (format!("{}.final_layer_norm", side.name()), None, Some(distances))
            }
        };
        Ok(Self {
            blocks: (0..layout.layers[side as usize])
                .into_par_iter()
                .map(load)
                .collect::<Result<_>>()?,
            norm: Norm::load(loader, layout, &norm)?,
            key_heads: layout.key_heads,
            device: loader.device,
            pattern,
            rotary,
            distances,
        })
    }

    /// The past of a sequence that has not begun, given the encoder's output for it if there is one.
    pub fn begin(&self, source: Option<&Tensor>) -> candle_core::Result<Past> {
        let mut past = Past { own: vec![Memory::default(); self.blocks.len()], ..Past::default() };
        for (cross, source) in
            self.blocks.iter().filter_map(|block| block.cross.as_ref().zip(source))
        {
            let [keys, values] =
                [1, 2].map(|part| cross.inputs.layers[part].apply(source, Noise::default()));
            past.source.push_mut(Memory::default()).extend(&keys?, &values?)?;
        }
        Ok(past)
    }

    /// The output for the `wanted` rows of `x`, which are those of `sequences`.
    pub fn apply(
        &self,
        mut x: Tensor,
        sequences: &Sequences,
        mut context: Context<'_, '_>,
        wanted: &[u32],
    ) -> candle_core::Result<Tensor> {
        let places = context.advance(sequences);
        let angles = self.rotary.as_ref().map(|r| r.angles(&places, self.device)).transpose()?;
        let turn =
            |x: &Tensor, heads| angles.as_ref().map_or(Ok(x.clone()), |by| rotate(x, by, heads));
        let add = |x: &Tensor, change: Tensor| residual(x, &change, Mask::default());
        let noise = if let Context::Opening(noise) = context { noise } else { Noise::default() };

        for (layer, Block { own, cross, feed_forward }) in self.blocks.iter().enumerate() {
            let parts = own.inputs.apply(&own.norm.apply(&x)?, noise)?;
            let parts = [
                &turn(&parts[0], self.pattern.heads)?,
                &turn(&parts[1], self.key_heads)?,
                &parts[2],
            ];
            x = add(
                &x,
                own.output.apply(&self.attend(layer, parts, sequences, &mut context)?, noise)?,
            )?;
            if let (Some(cross), Context::Past(pasts)) = (cross, &context) {
                let queries = cross.inputs.layers[0].apply(&cross.norm.apply(&x)?, noise)?;
                let memories: Vec<_> = pasts.iter().map(|past| &past.source[layer]).collect();
                let pattern = Pattern { is_causal: false, ..self.pattern };
                let attended = recall(&queries, sequences, &memories, pattern, None)?;
                x = add(&x, cross.output.apply(&attended, noise)?)?;
            }
            if layer + 1 == self.blocks.len() {
                x = gather(&x, wanted)?;
            }
            x = add(&x, feed_forward.apply(&x, noise)?)?;
        }
        self.norm.apply(&x)
    }

    fn attend(
        &self,
        layer: usize,
        [queries, keys, values]: [&Tensor; 3],
        sequences: &Sequences,
        context: &mut Context<'_, '_>,
    ) -> candle_core::Result<Tensor> {
        let Context::Past(pasts) = context else {
            let opening = sequences.iter().next().unwrap_or_default();
            let seen = || sequences.iter().map(|own| (0..opening.end.min(own.start)).chain(own));
            let rows: Vec<_> = seen().flatten().map(|row| row as u32).collect();
            let parts = [queries, &gather(keys, &rows)?, &gather(values, &rows)?];
            let answering = Sequences::new(seen().map(Iterator::count));
            return attention(parts, [sequences, &answering], self.pattern, Mask::default());
        };
        for (past, rows) in pasts.iter_mut().zip(sequences.iter()) {
            let [keys, values] = [keys, values].map(|x| x.narrow(0, rows.start, rows.len()));
            past.own[layer].extend(&keys?, &values?)?;
        }
        let memories: Vec<_> = pasts.iter().map(|past| &past.own[layer]).collect();
        recall(queries, sequences, &memories, self.pattern, self.distances.as_ref())
    }
}

impl Context<'_, '_> {
    /// The position of each row in its sequence.
    fn advance(&mut self, sequences: &Sequences) -> Vec<usize> {
        let opening = sequences.iter().next().map_or(0, |rows| rows.len());
        let places = |(index, rows): (usize, std::ops::Range<usize>)| {
            let first = match self {
                Self::Opening(_) => opening.min(rows.start),
                Self::Past(pasts) => {
                    let cached = pasts[index].length;
                    pasts[index].length += rows.len();
                    cached
                }
            };
            first..first + rows.len()
        };
        sequences.iter().enumerate().flat_map(places).collect()
    }
}
