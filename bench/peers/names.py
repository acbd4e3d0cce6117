"""Qestrel's weights under the names of pre-norm layers in other libraries."""

from collections.abc import Iterator


def sublayers(layers: int, decoder: bool) -> Iterator[tuple[int, str, str]]:
    """Each sublayer's layer and kind, and the norm that comes before it.

    Qestrel names a norm after the sublayer that it follows, so the last, of kind "end", closes the stack.
    """
    norm = "norm"
    for layer in range(layers):
        for kind in ("self", "cross", "feed") if decoder else ("self", "feed"):
            yield layer, kind, norm
            norm = f"{layer}.{kind}.norm"
    yield layers, "end", norm
