"""Other people's engines can run the models in many processes."""

import multiprocessing
import os
import pickle
import subprocess
import sys
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ohun
from conftest import BARE, LINES, MARKED


def test_a_built_in_model_is_pickled_by_name_with_its_options():
    restorer = ohun.Restorer("yor", dots_only=True, lexicon=["!omo"])
    for original in (restorer, ohun.Tagger("ibo", task="pos")):
        assert len(pickle.dumps(original)) < 1000
        assert pickle.loads(pickle.dumps(original))(LINES) == original(LINES)


def test_a_model_file_need_not_exist_where_its_pickle_is_opened(tmp_path):
    ohun.train_restorer(["ìlè"], "yor", epochs=1).save(tmp_path / "own.ohun")
    pickled = pickle.dumps(ohun.Restorer(model=tmp_path / "own.ohun"))
    (tmp_path / "own.ohun").unlink()
    assert pickle.loads(pickled).restore("ile") == "ìlè"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_work_after_the_parent_has_used_its_threads(method):
    batches = [LINES * 200] * 4
    for model in (ohun.Restorer("yor"), ohun.Tagger("yor")):
        expected = [model(batch) for batch in batches]
        with multiprocessing.get_context(method).Pool(2) as pool:
            assert pool.map_async(model, batches).get(timeout=120) == expected


def test_datasets_map_in_two_processes():
    restorer = ohun.Restorer("yor")
    texts = datasets.Dataset.from_dict({"text": LINES * 100})
    expected = restorer(texts["text"])
    marked = texts.map(lambda rows: {"marked": restorer(rows["text"])}, batched=True, num_proc=2)
    assert list(marked["marked"]) == expected


def test_the_spark_example(tmp_path):
    texts = [BARE, None, "Ade lo si ilu Ibadan."]
    pq.write_table(pa.table({"id": [1, 2, 3], "text": texts}), tmp_path / "in.parquet")
    settings = {
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    example = Path(__file__).parents[2] / "examples/spark.py"
    arguments = [sys.executable, example, "in.parquet", "out"]
    subprocess.run(arguments, cwd=tmp_path, env=os.environ | settings, check=True)

    rows = pq.read_table(tmp_path / "out").sort_by("id").to_pylist()
    assert [row["marked"] for row in rows] == [MARKED, None, ohun.restore(texts[2])]
    assert rows[2]["entities"] == ohun.tag(rows[2]["marked"]).entities != []
