"""Reads a request's body and sends its answer, through the `Connection` that limits both."""

import asyncio
from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.http import HttpProcessingError

from controller.runtime.connection import PIECE, TIMEOUT, Connection, Stage

# What chunk sizes, extensions and trailers may add to a body. Each chunk takes time to parse.
FREE_FRAMING, BODY_PER_FRAMING = 2048, 64
# Only parsing finds the end of a chunked body. aiohttp gets this much at a time, and so no more
# than this of the requests behind it, which take up many times as much once they are parsed.
_STEP, _PARSED_STEP = 4096, 128 * 1024


async def read_body(request: web.Request, limit: int) -> bytes:
    """The body as it was sent, never unpacked. Raises the answer if it is too large or slow."""
    _check_size(request.content_length or 0, limit)
    connection = _connection(request)
    connection.enter(Stage.BODY)
    try:
        async with asyncio.timeout(TIMEOUT):
            await _collect(request, connection, limit)
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    except (ConnectionError, HttpProcessingError, web.RequestPayloadError):
        raise web.HTTPBadRequest(text="the body was cut short\n") from None
    connection.enter(Stage.HANDLER)
    return bytes(connection.body)


async def _collect(request: web.Request, connection: Connection, limit: int) -> None:
    passed, length = 0, request.content_length
    connection.reserve(_PARSED_STEP if length is None else 0)
    while not request.content.at_eof() and passed != length:
        size = len(connection.body)
        if passed - size > FREE_FRAMING + size // BODY_PER_FRAMING:
            raise web.HTTPRequestEntityTooLarge(limit, passed, text="the chunks are too small\n")
        passed += await connection.pass_on(
            _STEP if length is None else min(length - passed, 4 * PIECE)
        )
        while piece := request.content.read_nowait():
            connection.body += piece
        _check_size(len(connection.body), limit)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise web.HTTPRequestEntityTooLarge(limit, size)


@web.middleware
async def answer_and_close(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    connection = _connection(request)
    sent = await _send(request, connection, await _answer(request, handler))
    await connection.linger()
    return sent


async def _answer(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.Response:
    try:
        answer = await handler(request)
    except web.HTTPException as refusal:
        # Its traceback would keep the handler's variables, and among them a body.
        return refusal.with_traceback(None)
    assert isinstance(answer, web.Response)
    return answer


async def _send(
    request: web.Request, connection: Connection, answer: web.Response
) -> web.StreamResponse:
    """Sends in pieces, so that a client which does not read has no copy of its own made."""
    body = answer.body or b""
    assert isinstance(body, bytes)
    connection.reserve(min(len(body), 3 * PIECE))
    connection.enter(Stage.ANSWER, body)
    stream = web.StreamResponse(status=answer.status, headers=answer.headers)
    stream.content_length = len(body)
    stream.force_close()
    try:
        writer = await stream.prepare(request)
        for start in range(0, 0 if request.method == "HEAD" else len(body), PIECE):
            await stream.write(body[start : start + PIECE])
            await writer.drain()  # type: ignore[union-attr]
            connection.note_progress(PIECE)
        await stream.write_eof()
    except ConnectionError:
        connection.drop()
    return stream


def _connection(request: web.Request) -> Connection:
    connection = request.transport and request.transport.get_protocol()
    if not isinstance(connection, Connection):
        raise web.HTTPBadRequest(text="the connection is closed\n")
    return connection
