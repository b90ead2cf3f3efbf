"""The tests run the installed wheel. Their sentences are model-written."""

import contextlib
import http.client
import json
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

OHUN = Path(sys.executable).with_name("ohun")
BARE = "Awon omo naa ti lo si ile"
MARKED = "Àwọn ọmọ náà ti lọ sí ilé"
LINES = [BARE, "", "😀 Ade lo si ilu Ibadan, o\u0329mo\u0329 re si ra oko.", "we have to go"]


def command(*arguments, lines=LINES):
    """The lines that the `ohun` command prints."""
    text = "".join(f"{line}\n" for line in lines).encode()
    done = subprocess.run([OHUN, *arguments], input=text, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode().splitlines()


def command_json(*arguments, lines=LINES):
    return [json.loads(line) for line in command(*arguments, "--format", "jsonl", lines=lines)]


class Service:
    def __init__(self, *options):
        arguments = [OHUN, "serve", "--port", "0", *options]
        self.process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.url = self.process.stdout.readline().decode().split()[-1]
        self.port = int(self.url.rsplit(":", 1)[1])

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def send(self, path, body=None, headers=None):
        """The status and the answer, which is parsed if it is JSON."""
        with contextlib.closing(self.connect()) as connection:
            body = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, body, headers or {})
            return read(connection)

    def upload(self, path, name, content, **fields):
        boundary = uuid.uuid4().hex
        parts = [(f'name="file"; filename="{name}"', content)]
        parts += [(f'name="{field}"', value) for field, value in fields.items()]
        body = "".join(
            f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n{value}\r\n"
            for head, value in parts
        )
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return self.send(path, f"{body}--{boundary}--\r\n".encode(), headers)


def read(connection):
    response = connection.getresponse()
    is_json = response.getheader("Content-Type") == "application/json"
    return response.status, json.load(response) if is_json else response.read()


@contextlib.contextmanager
def serving(*options):
    service = Service(*options)
    try:
        yield service
    finally:
        service.process.kill()
        service.process.communicate()


@pytest.fixture(scope="session")
def service():
    with serving() as service:
        yield service
