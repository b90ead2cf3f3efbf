"""Python and the service take the models that the command line takes, and train as it does."""

import http.server
import json
import multiprocessing
import pickle
import threading
from pathlib import Path

import pytest

import ohun
from conftest import BARE, LINES, command, command_json, serving

FIXTURES = Path(__file__).parents[2] / "crates/ohun-transformer/tests/fixtures"
TOY = ["ọkọ̀ náà ti dé", "ọkọ mi ti dé", "mo lọ sí oko"] * 5
GRAVE = BARE.replace("o", "ò")


class Chat(http.server.BaseHTTPRequestHandler):
    """Puts a grave accent on every `o`, and refuses a text about a market."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = request["messages"][-1]["content"].splitlines()[-1]
        choice = {"message": {"content": text.replace("o", "ò")}, "finish_reason": "stop"}
        body = json.dumps({"choices": [choice]}).encode()
        self.send_response(404 if "oja" in text else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def chat():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"chat:toy@http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def restore_into(restorer, results):
    results.put(restorer(BARE))


def test_an_endpoint_restores_in_python_and_its_failure_is_an_error(chat):
    restorer = ohun.Restorer(model=ohun.Model.open(chat, "yor", no_cache=True))
    assert restorer(BARE) == pickle.loads(pickle.dumps(restorer))(BARE) == GRAVE
    with pytest.raises(OSError, match="404"):
        restorer("Mo lo si oja")
    with pytest.raises(ValueError, match="probabilit"):
        restorer.check(BARE)

    fork = multiprocessing.get_context("fork")
    results = fork.Queue()
    fork.Process(target=restore_into, args=(restorer, results), daemon=True).start()
    assert results.get(timeout=60) == GRAVE


def test_an_endpoint_restores_in_the_service_and_its_failure_is_a_502(chat):
    with serving("--model", chat, "--lang", "yor") as service:
        assert service.send("/v1/restore", {"lang": "yor", "text": "Mo lo si oja"})[0] == 502
        assert service.send("/v1/restore", {"lang": "yor", "text": BARE})[1]["text"] == GRAVE


def test_a_transformer_is_trained_in_python_and_tags_everywhere(tmp_path):
    tokens, tags = [["Ade", "lo"], ["si", "Eko"]] * 5, [["B-PER", "O"], ["O", "B-LOC"]] * 5
    out = tmp_path / "tagger"
    model = ohun.train_tagger(tokens, tags, "yor", encoders=[FIXTURES / "bert"], epochs=2, out=out)
    expected = command_json("tag", "-m", out)
    assert ohun.Tagger(model=model).tag(LINES) == expected
    with serving("--model", out) as service:
        request = {"lang": "yor", "text": LINES, "task": "ner"}
        assert service.send("/v1/tag", request) == (200, expected)


def test_python_a_command_and_a_recipe_adapt_with_the_same_settings(tmp_path):
    text, recipe = tmp_path / "toy.txt", tmp_path / "recipe.toml"
    text.write_text("\n".join(TOY), encoding="utf-8")
    recipe.write_text("""
        lang = "yor"
        data = [{ set = "toy", path = "toy.txt" }]
        [[step]]
        do = "train-restorer"
        model = "m"
        train = ["toy"]
        from = "yor"
        compact = { epochs = 2 }
    """)
    flags = ["--from", "yor", "--epochs", "2", "--train", text, "--out", tmp_path / "m.ohun"]
    command("train", "restorer", *flags, lines=[])
    command("run", recipe, "--data", tmp_path, "--out", tmp_path / "run", lines=[])

    expected = ohun.Restorer(model=ohun.train_restorer(TOY, base="yor", epochs=2)).annotate(LINES)
    assert expected != ohun.Restorer("yor").annotate(LINES)
    for model in ("m.ohun", "run/m.ohun"):
        assert command_json("restore", "-m", tmp_path / model) == expected


def test_a_document_is_restored_and_its_file_is_left_alone(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(f"english,yoruba\nSun,{BARE}\n")
    restored = ohun.Restorer("yor").restore_document(path, column="yoruba").decode()
    assert restored.splitlines() == command("restore", "-l", "yor", "--column=yoruba", path)
    assert ohun.document_text(path, column="yoruba") == f"{BARE}\n"
    with pytest.raises(ValueError, match="english"):
        ohun.Restorer("yor").restore_document(path)
