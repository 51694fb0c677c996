"""The routes, and the limits on what they take."""

import asyncio
import dataclasses
import functools
import importlib.metadata
import json
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.staticfiles import StaticFiles

from mrctl_jax.data.tables import parse_rows
from mrctl_jax.errors import InputError
from mrctl_jax.generation.model import Model
from mrctl_jax.generation.open_model import OpenModel
from mrctl_jax.web.batcher import Batcher, OverloadError
from mrctl_jax.web.rows import CheckRow, GenerateRow, answer, parse

MAX_BODY_BYTES = 2 << 20
MAX_TEXTS = 1000  # in one request: its rows, each counted `n` times
MAX_WAITING = 4 * MAX_TEXTS


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is larger than the limit of {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


def _json(content: object) -> Response:
    """With escapes for all but ASCII, so that even half a surrogate pair goes back as it came."""
    return Response(json.dumps(content), media_type="application/json")


def _takes(kind: type[GenerateRow | CheckRow]) -> dict[str, Any]:
    """The body for OpenAPI. FastAPI does not validate it, as it would refuse all rows for one."""
    schema = {"type": "array", "maxItems": MAX_TEXTS, "items": kind.model_json_schema()}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def _add_page(app: FastAPI, model: Model) -> None:
    """The playground, and the schema that its form is made of."""

    @app.get("/schema")
    async def schema() -> dict[str, Any]:
        """The attributes and values that an MR may have, the model's controls, and an example."""
        extras = {"controls": model.codec.controls, "example": model.directory.config["example"]}
        return dataclasses.asdict(model.schema) | extras

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))


def make_app(model: Model | OpenModel) -> FastAPI:
    """The service for one model, which should have been warmed up."""
    version = importlib.metadata.version("mrctl-jax")
    # FastAPI's documentation pages load scripts from other hosts.
    app = FastAPI(title="mrctl", version=version, docs_url=None, redoc_url=None)
    batcher = Batcher(functools.partial(answer, model), MAX_WAITING)

    async def respond[Row: (GenerateRow, CheckRow)](request: Request, kind: type[Row]) -> Response:
        try:
            records = json.loads(await _body(request))
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, f"the body is not valid JSON: {error}") from error
        if not isinstance(records, list):
            raise HTTPException(400, 'the body must be a list of rows, such as [{"mr": "..."}]')
        rows = [parse(kind, record) for record in records[: MAX_TEXTS + 1]]
        size = sum(getattr(row, "n", 1) for row in rows)
        if size > MAX_TEXTS:
            raise HTTPException(413, f"a request may ask for at most {MAX_TEXTS:,} texts")
        try:
            return _json(await batcher.submit(rows, size))
        except OverloadError:
            busy = f"more than {MAX_WAITING:,} texts would be waiting: try again shortly"
            raise HTTPException(503, busy, {"Retry-After": "1"}) from None

    @app.post("/generate", openapi_extra=_takes(GenerateRow))
    async def generate(request: Request) -> Response:
        """For each row `mr`, `text`, `verified` and `method`, or else `mr` and `error`."""
        return await respond(request, GenerateRow)

    @app.post("/check", openapi_extra=_takes(CheckRow))
    async def check(request: Request) -> Response:
        """For each row `ok`, `missing`, `added`, `wrong`, `order_ok` and more, or else `error`."""
        return await respond(request, CheckRow)

    @app.post("/rows")
    async def rows(request: Request) -> Response:
        """The rows of the table in the body: each one's `line`, `mr`, `text` and `problem`."""
        body, name = await _body(request), "the file"
        try:
            found = await asyncio.to_thread(parse_rows, body, name)
        except InputError as error:
            raise HTTPException(400, str(error)) from error
        return _json([row._asdict() for row in found])

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is compiled."""
        return {"status": "ready"}

    if isinstance(model, Model):
        _add_page(app, model)
    return app
