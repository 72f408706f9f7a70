"""A 19 MB model with random weights, so that llama.cpp can be measured with nothing to download.

Its text is nonsense and its speed says nothing of real models, but slots and caches behave as
they do for any other. It is written without numpy, which a worker need not have.
"""

import random
import string
import struct
from pathlib import Path

TINY_MODEL = "tiny-random"

WIDTH, HIDDEN, HEAD = 1024, 4096, 64
TOKENS = [
    *("<unk>", "<s>", "</s>"),
    *(f"<0x{byte:02X}>" for byte in range(256)),
    *("\u2581", *map(chr, range(33, 127))),
]
METADATA: dict[str, object] = {
    "general.architecture": "llama",
    "llama.context_length": 32768,
    "llama.embedding_length": WIDTH,
    "llama.feed_forward_length": HIDDEN,
    "llama.block_count": 1,
    "llama.attention.head_count": WIDTH // HEAD,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
    "tokenizer.ggml.model": "llama",
    "tokenizer.ggml.tokens": TOKENS,
    "tokenizer.chat_template": "{% for m in messages %}{{ m['content'] }}{% endfor %}",
}
BYTE_TOKEN_TYPES = [2, 3, 3] + [6] * 256

# GGUF's codes for the types of values and of tensors. A Q8_0 block is a scale and 32 weights.
UINT32, INT32, FLOAT32, STRING, ARRAY = 4, 5, 6, 8, 9
F32, Q8_0 = 0, 8
BLOCK_WEIGHTS, BLOCK_BYTES, ALIGNMENT = 32, 34, 32

Tensor = tuple[tuple[int, ...], int, bytes]


def write_tiny_model(path: Path) -> Path:
    """Write the model, the same each time, and return `path`."""
    token_types = BYTE_TOKEN_TYPES + [1] * (len(TOKENS) - len(BYTE_TOKEN_TYPES))
    metadata = METADATA | {"tokenizer.ggml.token_type": token_types}
    tensors = _tensors(random.Random(0))
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
    for key, value in metadata.items():
        kind, data = _typed(value)
        header += _text(key) + struct.pack("<I", kind) + data
    offset = 0
    for name, (shape, kind, data) in tensors.items():
        layout = struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, offset)
        header += _text(f"{name}.weight") + layout
        offset += len(data) + -len(data) % ALIGNMENT
    with path.open("wb") as file:
        for part in (header, *(data for _, _, data in tensors.values())):
            file.write(part + bytes(-len(part) % ALIGNMENT))
    return path


def _tensors(rng: random.Random) -> dict[str, Tensor]:
    def noise(columns: int, rows: int) -> Tensor:
        return (columns, rows), Q8_0, _scaled(rng.randbytes(_size(columns * rows)), 3e-4)

    ones: Tensor = (WIDTH,), F32, struct.pack("<f", 1) * WIDTH
    return {
        "token_embd": noise(WIDTH, len(TOKENS)),
        "output": ((WIDTH, len(TOKENS)), Q8_0, _letters_only(rng)),
        **dict.fromkeys(("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"), ones),
        **{f"blk.0.attn_{part}": noise(WIDTH, WIDTH) for part in ("q", "k", "v", "output")},
        "blk.0.ffn_gate": noise(WIDTH, HIDDEN),
        "blk.0.ffn_up": noise(WIDTH, HIDDEN),
        "blk.0.ffn_down": noise(HIDDEN, WIDTH),
    }


def _letters_only(rng: random.Random) -> bytes:
    """Output weights in opposed pairs of letters, so that a letter wins and the text is UTF-8."""
    rows = {}
    for letter, opposite in zip(
        string.ascii_lowercase[:13], string.ascii_lowercase[13:], strict=True
    ):
        weights = rng.randbytes(_size(WIDTH))
        rows[letter], rows[opposite] = _scaled(weights, 0.03), _scaled(weights, -0.03)
    return b"".join(rows.get(token, bytes(_size(WIDTH))) for token in TOKENS)


def _size(weights: int) -> int:
    return weights // BLOCK_WEIGHTS * BLOCK_BYTES


def _scaled(blocks: bytes, scale: float) -> bytes:
    data = bytearray(blocks)
    for place, byte in enumerate(struct.pack("<e", scale)):
        data[place::BLOCK_BYTES] = bytes([byte]) * (len(data) // BLOCK_BYTES)
    return bytes(data)


def _typed(value: object, integer: int = UINT32) -> tuple[int, bytes]:
    if isinstance(value, list):
        parts = [_typed(part, INT32) for part in value]
        return ARRAY, struct.pack("<IQ", parts[0][0], len(parts)) + b"".join(d for _, d in parts)
    if isinstance(value, str):
        return STRING, _text(value)
    if isinstance(value, float):
        return FLOAT32, struct.pack("<f", value)
    return integer, struct.pack("<I", value)


def _text(text: str) -> bytes:
    data = text.encode()
    return struct.pack("<Q", len(data)) + data
