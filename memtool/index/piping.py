"""Plain values between two processes of memtool."""

import marshal
from typing import IO, Any


def send(value: Any, pipe: IO[bytes]) -> None:
    # Wrapped as one block of bytes, which the other side reads in one call rather than value by value.
    marshal.dump(marshal.dumps(value), pipe)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError or ValueError if the sender has died."""
    return marshal.loads(marshal.load(pipe))
