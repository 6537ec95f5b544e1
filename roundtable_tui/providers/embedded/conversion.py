"""Convert SmolLM2's checkpoint to GGUF, so that the weights can come from their publisher."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

Weight = NDArray[np.float32]


def convert_to_gguf(folder: Path) -> Path:
    """Write the checkpoint in this folder, at eight bits a weight, to a file in the same folder."""
    config = json.loads((folder / "config.json").read_bytes())
    heads = config["num_attention_heads"]
    kv_heads = config["num_key_value_heads"]
    converted = folder / "model.gguf"

    writer = gguf.GGUFWriter(converted, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    q8 = gguf.GGMLQuantizationType.Q8_0
    for name, weight in _read_weights(folder / "model.safetensors"):
        if name.endswith("q_proj.weight"):
            weight = _pair_rotary_rows(weight, heads)
        elif name.endswith("k_proj.weight"):
            weight = _pair_rotary_rows(weight, kv_heads)
        target = names.get_name(name, try_suffixes=(".weight",))
        if weight.ndim == 1:
            writer.add_tensor(target, weight)
        else:
            writer.add_tensor(target, gguf.quantize(weight, q8), raw_dtype=q8)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return converted


def _read_weights(path: Path) -> Iterator[tuple[str, Weight]]:
    """Yield each bfloat16 tensor of a safetensors file as float32, as NumPy has no bfloat16."""
    raw = path.read_bytes()
    (header_size,) = struct.unpack_from("<Q", raw)
    header = json.loads(raw[8 : 8 + header_size])
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name}: expected BF16, found {entry['dtype']}")
        start, end = entry["data_offsets"]
        offset = 8 + header_size + start
        # A bfloat16 is the upper half of a float32.
        upper_halves = np.frombuffer(raw, np.uint16, count=(end - start) // 2, offset=offset)
        floats = (upper_halves.astype(np.uint32) << 16).view(np.float32)
        yield name, floats.reshape(entry["shape"])


def _pair_rotary_rows(weight: Weight, heads: int) -> Weight:
    """Interleave the two halves of each head, because llama.cpp rotates adjacent rows."""
    by_half = weight.reshape(heads, 2, -1, weight.shape[1])
    return by_half.transpose(0, 2, 1, 3).reshape(weight.shape)


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
