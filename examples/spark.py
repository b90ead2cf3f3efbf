"""Restores and tags a column of Parquet files on Spark.

    spark-submit examples/spark.py news.parquet marked.parquet

The executors need the `ohun` wheel. The restorer and the tagger travel to them as pickles.
"""

import sys
from collections.abc import Iterator

import pandas as pd
from pyspark.sql import SparkSession

import ohun

ENTITIES = "array<struct<start:int, end:int, text:string, label:string, confidence:double>>"


def main(source: str, target: str, column: str = "text", lang: str = "yor") -> None:
    restorer, tagger = ohun.Restorer(lang), ohun.Tagger(lang, task="ner")

    def mark(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for batch in batches:
            texts = batch[column].dropna()
            marked = restorer.restore(texts)
            entities = [tagging.entities for tagging in tagger.tag(marked)]
            added = pd.DataFrame(
                {"marked": marked, "entities": entities}, texts.index, dtype=object
            )
            yield batch.join(added.reindex(batch.index).replace({float("nan"): None}))

    # Spark runs a task on each core, so each needs only one thread.
    builder = SparkSession.builder.config("spark.executorEnv.RAYON_NUM_THREADS", "1")
    rows = builder.getOrCreate().read.parquet(source)
    schema = f"{rows.schema.toDDL()}, marked string, entities {ENTITIES}"
    rows.mapInPandas(mark, schema).write.parquet(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
