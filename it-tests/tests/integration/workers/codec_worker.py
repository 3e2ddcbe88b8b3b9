"""An encrypting codec that refuses plain text. Usage: codec_worker.py [PORT]

With a port it is the codec server, and prints a line for each call. Without one it is a worker.
"""

import asyncio
import hashlib
import os
import sys
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, HTTPServer

from google.protobuf import json_format
from temporalio import workflow
from temporalio.api.common.v1 import Payload, Payloads
from temporalio.client import Client
from temporalio.common import VersioningBehavior, WorkerDeploymentVersion
from temporalio.converter import DataConverter, PayloadCodec
from temporalio.exceptions import ApplicationError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker, WorkerDeploymentConfig

ENCODING = b"binary/encrypted"
NONCE_SIZE = 12


def cipher(nonce: bytes, data: bytes) -> bytes:
    stream = hashlib.shake_256(b"the key of the tests" + nonce).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, stream, strict=True))


def encrypt(payload: Payload) -> Payload:
    nonce = os.urandom(NONCE_SIZE)
    data = nonce + cipher(nonce, payload.SerializeToString())
    return Payload(metadata={"encoding": ENCODING}, data=data)


def decrypt(payload: Payload) -> Payload:
    if payload.metadata.get("encoding") != ENCODING:
        raise ValueError("plain text is refused")
    return Payload.FromString(cipher(payload.data[:NONCE_SIZE], payload.data[NONCE_SIZE:]))


class Codec(PayloadCodec):
    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [encrypt(payload) for payload in payloads]

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [decrypt(payload) for payload in payloads]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Authorization"] != "Bearer s3cret":
            self.send_error(401)
            return
        prefix = f"/{self.headers['X-Namespace']}"
        convert = {f"{prefix}/encode": encrypt, f"{prefix}/decode": decrypt}[self.path]
        given = json_format.Parse(body, Payloads()).payloads
        reply = json_format.MessageToJson(Payloads(payloads=map(convert, given))).encode()
        print(f"converted {self.path}", flush=True)
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


@workflow.defn(versioning_behavior=VersioningBehavior.PINNED)
class Check:
    @workflow.run
    async def run(self, word: str) -> None:
        if word != "private":
            raise ApplicationError("the input is wrong", non_retryable=True)


async def work() -> None:
    client = await Client.connect(
        os.environ["TEMPORAL_ADDRESS"], data_converter=DataConverter(payload_codec=Codec())
    )
    version = WorkerDeploymentVersion(
        os.environ["TEMPORAL_DEPLOYMENT_NAME"], os.environ["TEMPORAL_WORKER_BUILD_ID"]
    )
    await Worker(
        client,
        task_queue="orders",
        workflows=[Check],
        workflow_runner=UnsandboxedWorkflowRunner(),
        deployment_config=WorkerDeploymentConfig(version, use_worker_versioning=True),
    ).run()


if __name__ == "__main__":
    if sys.argv[1:]:
        HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
    else:
        asyncio.run(work())
