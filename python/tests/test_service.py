import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import openapi_spec_validator
import pytest

import ohun
from conftest import BARE, LINES, MARKED, command_json, read, serving
from ohun._options import RestoreOptions

RESTORE = {"lang": "yor", "text": BARE}


def long_request(service, lines):
    """A connection on which a long request has been sent whole."""
    connection = service.connect()
    connection.request("POST", "/v1/restore", json.dumps(RESTORE | {"text": f"{BARE}\n" * lines}))
    return connection


@pytest.mark.parametrize(
    ("name", "fields", "options"),
    [
        ("restore", {}, []),
        (
            "restore",
            {"dots_only": True, "min_confidence": 0.95},
            ["--dots-only", "--min-confidence=.95"],
        ),
        ("restore", {"syllables": True}, ["--syllables"]),
        ("tag", {}, []),
        ("tag", {"task": "ner"}, ["--task=ner"]),
    ],
)
def test_answers_are_those_of_the_command_line_and_of_the_description(
    service, name, fields, options
):
    expected = command_json(name, "-l", "yor", *options)
    description = service.send("/openapi.json")[1]
    operation = description["paths"][f"/v1/{name}"]["post"]
    for text, answer in [(LINES, expected), (LINES[2], expected[2]), ([], [])]:
        request = {"lang": "Yoruba", "text": text, **fields}
        assert service.send(f"/v1/{name}", request) == (200, answer)
        for value, part in [
            (request, operation["requestBody"]),
            (answer, operation["responses"]["200"]),
        ]:
            jsonschema.validate(value, part["content"]["application/json"]["schema"] | description)


def test_the_description_is_valid_and_its_options_are_those_of_python(service):
    description = service.send("/openapi.json")[1]
    openapi_spec_validator.validate(description)
    schemas = description["components"]["schemas"]
    assert set(schemas["RestoreOptions"]["properties"]) == set(RestoreOptions.__annotations__)
    assert "`x`" in service.send("/v1/restore", RESTORE | {"x": 1})[1]["error"]
    assert service.send("/health") == (200, {"status": "ok"})
    assert [m["lang"] for m in service.send("/v1/models")[1]["models"]] == [
        "yor",
        "ibo",
        "fon",
        "ara",
    ]


def test_requests_that_are_answered_together_keep_their_own_settings(service):
    requests = [
        ({"pins": [{"start": 0, "end": 4}]}, "Awon ọmọ náà ti lọ sí ilé"),
        ({"lexicon": ["ìlè"]}, "Àwọn ọmọ náà ti lọ sí ìlè"),
        ({"lang": "xx"}, None),
        ({}, MARKED),
    ] * 50
    with ThreadPoolExecutor(32) as clients:
        answers = clients.map(
            lambda request: service.send("/v1/restore", RESTORE | request[0]), requests
        )
    assert [answer.get("text") for _, answer in answers] == [text for _, text in requests]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b'{"lang": "yor", "text": "a"', "not valid JSON"),
        (b'{"lang": "yor", "text": "a"} x', "not valid JSON"),
        (b'{"lang": "yor", "text": "\xff"}', "not valid JSON"),
        ({"lang": "yor"}, "missing field `text`"),
        (RESTORE | {"text": ["a", None]}, "text: expected a string or a list of strings"),
        (RESTORE | {"lang": "xx"}, 'unknown language "xx"; the known ones are yor'),
        (RESTORE | {"lang": "crates/ohun-text/orthographies/yor.toml"}, "unknown language"),
        (RESTORE | {"model": "own.ohun"}, "unknown field `model`"),
        (RESTORE | {"lexicon": "ilé\nilẹ̀"}, "lexicon, line 2"),
        (RESTORE | {"pausal": True}, "no pausal forms"),
        (RESTORE | {"pins": [{"start": 0, "end": 99}]}, "pin from 0 to 99"),
        (RESTORE | {"text": ["a", "b"], "pins": [[]]}, "a list for each of the 2 texts"),
    ],
)
def test_a_bad_request_is_told_why_and_the_service_carries_on(service, body, message):
    status, answer = service.send("/v1/restore", body)
    assert status == 400 and message in answer["error"]
    assert service.send("/v1/restore", RESTORE)[1]["text"] == MARKED


def test_other_refusals_are_json_too(service):
    too_much = b" " * 10_000_001
    for path, body, status in [
        ("/v1/restore", too_much, 413),
        ("/v1/restore", iter([too_much]), 413),
        ("/v1/documents/text", b"x", 400),
        ("/v1/restore", None, 405),
        ("/../Cargo.toml", None, 404),
    ]:
        refusal = service.send(path, body)
        assert refusal[0] == status and refusal[1]["error"]


def test_foreign_hosts_and_origins_are_refused(service):
    own = f"localhost:{service.port}"
    for headers, status in [
        ({"Host": own, "Origin": f"http://{own}"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert service.send("/v1/restore", RESTORE, headers)[0] == status


def test_a_document_goes_up_and_comes_back(service):
    table = f"\ufeffid;Text\r\nile;{BARE}\r\n"

    def send(path, **fields):
        return service.upload(f"/v1/documents/{path}", "a.csv", table, column="text", **fields)

    assert send("text") == (200, {"text": f"{BARE}\n"})
    assert send("restore", lang="yor") == (200, table.replace(BARE, MARKED).encode())
    own = BARE.replace("omo", "òmó")
    assert send("restore", lang="yor", marked=own) == (200, table.replace(BARE, own).encode())
    for marked in (BARE.replace("o", ";"), BARE + "a", BARE[:-1]):
        assert "more than marks" in send("restore", lang="yor", marked=marked)[1]["error"]
    assert '"id", "Text"' in service.upload("/v1/documents/text", "a.csv", table)[1]["error"]
    assert "damaged" in service.upload("/v1/documents/text", "a.docx", "x")[1]["error"]


def test_a_model_file_takes_the_place_of_the_built_in_one(tmp_path):
    ohun.train_restorer(["ìlè"], "yor", epochs=1).save(tmp_path / "own.ohun")
    with serving("--model", tmp_path / "own.ohun") as service:
        assert service.send("/v1/restore", RESTORE | {"text": "ile"})[1]["text"] == "ìlè"
        assert "cannot tag" in service.send("/v1/tag", RESTORE)[1]["error"]


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        (b"POST /v1/res", b""),
        (
            b"POST /v1/tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
            b"HTTP/1.1 408",
        ),
    ],
)
def test_a_stalled_client_is_dropped(sent, answer):
    with (
        serving("--timeout", "1") as service,
        socket.create_connection(("127.0.0.1", service.port), 60) as client,
    ):
        client.sendall(sent)
        assert client.makefile("rb").read().startswith(answer)


def test_a_full_queue_refuses_long_requests_and_still_answers_short_ones():
    with serving("--max-body", "1") as service:
        connections = [long_request(service, 36_000) for _ in range(5)]
        assert service.send("/v1/restore", RESTORE)[0] == 200
        assert sorted(read(connection)[0] for connection in connections) == [200] * 2 + [503] * 3


def test_sigterm_lets_a_request_finish_and_no_text_is_logged():
    with serving() as service:
        connection = long_request(service, 20_000)
        assert service.send("/v1/restore", BARE.encode())[0] == 400
        service.process.send_signal(signal.SIGTERM)
        status, answer = read(connection)
        assert status == 200 and answer["text"] == f"{MARKED}\n" * 20_000
        assert (service.process.wait(60), service.process.stdout.read()) == (0, b"")


def test_checking_stripping_and_normalising_are_those_of_python(service):
    text = "Àwọn òmò náà ti lo\u0329."
    for name, answer in [
        ("check", {"findings": ohun.check(text)}),
        ("strip", {"text": "Awon omo naa ti lo."}),
        ("normalize", {"text": "Àwọn òmò náà ti lọ."}),
    ]:
        assert service.send(f"/v1/{name}", {"lang": "yor", "text": text}) == (200, answer)

    table = f"a,b\n{text},{text}\n"
    layout = {"column": "b", "input_format": "csv"}
    for name, answer in [
        ("check", {"findings": ohun.Restorer("yor").check_document(table.encode(), **layout)}),
        ("strip", f"a,b\n{text},Awon omo naa ti lo.\n".encode()),
        ("normalize", ohun.normalize_document(table.encode(), **layout)),
    ]:
        sent = service.upload(f"/v1/documents/{name}", "a.csv", table, lang="yor", column="b")
        assert sent == (200, answer)


def test_each_line_finds_its_language_in_every_front_end(service):
    lines = ["Mo fe she ishe naa", "Umuaka ahu agaala ulo akwukwo", "we have to go"]
    expected = command_json("restore", "-l", "auto", "--respell", lines=lines)
    assert [line["text"].split()[2] for line in expected] == ["ṣe", "agaala", "to"]
    assert ohun.Restorer("auto", respell=True).annotate(lines) == expected
    request = {"lang": "auto", "text": lines, "respell": True}
    assert service.send("/v1/restore", request) == (200, expected)
