"""Serve a model over HTTP, with a page to try it on."""

import argparse
import socket
import sys

import mrctl_jax
from mrctl_jax.cli import options
from mrctl_jax.errors import InputError, require_extra

_MOST_CONNECTIONS = 1000
_GRACE = 30  # seconds for the requests in flight, after SIGTERM


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `mrctl serve`."""
    options.add_model(parser)
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="0 for any (8000)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (127.0.0.1)")


def _bind(host: str, port: int) -> socket.socket:
    """Takes the port before the slow start, and leaves it closed to clients until that is over."""
    listener = socket.socket(
        socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from error
    return listener


def run(arguments: argparse.Namespace) -> int:
    """Compiles the model, then serves until it is stopped."""
    require_extra("serve", "fastapi", "uvicorn")
    import uvicorn

    from mrctl_jax import devices
    from mrctl_jax.web.app import make_app

    with _bind(arguments.host, arguments.port) as listener:
        model = mrctl_jax.load(arguments.model or None)
        devices.announce()
        print("Compiling the model", file=sys.stderr)
        model.warm_up()
        config = uvicorn.Config(
            make_app(model),
            log_level="warning",
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=_GRACE,
        )
        listener.listen()
        host, port = listener.getsockname()[:2]
        print(f"Ready at http://{f'[{host}]' if ':' in host else host}:{port}", file=sys.stderr)
        uvicorn.Server(config).run([listener])
    return 0
