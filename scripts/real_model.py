"""Run `duebook plan` against llama.cpp's server and a small real model.

It proves the plumbing, not the drafting: the default model is far too small to draft well.
Needs `llama-server` on the PATH. Give a GGUF file to use a model of your own.
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2

from benchmarks.harness import scratch_machine

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONVERTED = Path(sys.prefix, "SmolLM2-135M-Instruct.gguf")
CONVERSATION = (
    "User: We need to renew the domain.\nAssistant: Agreed. Then we will update the site."
)
TENSORS = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{name}_proj": f"attn_{name}" for name in "qkv"},
    **{f"mlp.{name}_proj": f"ffn_{name}" for name in ("gate", "up", "down")},
}


def convert() -> None:
    """Download the model and write it as GGUF. llama.cpp's own converter would need PyTorch."""
    needed = ["gguf", "huggingface-hub", "safetensors"]
    subprocess.check_call([sys.executable, "-m", "pip", "install", "--quiet", *needed])
    import gguf
    import numpy
    from huggingface_hub import snapshot_download
    from safetensors import deserialize

    wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
    folder = Path(snapshot_download(MODEL, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_bytes())
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    heads = {"q": config["num_attention_heads"], "k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(CONVERTED.with_suffix(".part"), "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q"])
    writer.add_head_count_kv(heads["k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types(
        [kinds.CONTROL if token in special else kinds.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    for name, stored in deserialize((folder / "model.safetensors").read_bytes()):
        # A bfloat16 is the upper half of a float32.
        bits = numpy.frombuffer(stored["data"], numpy.uint16).astype(numpy.uint32) << 16
        tensor = bits.view(numpy.float32).reshape(stored["shape"])
        for theirs, ours in TENSORS.items():
            name = name.replace(theirs, ours)
        if count := heads.get(name.removesuffix(".weight").rpartition("attn_")[2]):
            # llama.cpp rotates neighbouring rows, where Transformers rotates a head's two halves.
            halves = tensor.reshape(count, 2, -1, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(name, tensor.astype(numpy.float16) if tensor.ndim == 2 else tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    CONVERTED.with_suffix(".part").replace(CONVERTED)


def wait_for(server: subprocess.Popen[bytes], address: str) -> None:
    while server.poll() is None:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"{address}/health", trust_env=False).is_success:
                return
        time.sleep(0.2)
    sys.exit("llama-server ended before it was ready.")


def main() -> None:
    program = shutil.which("llama-server")
    if not program:
        sys.exit("Install llama.cpp (conda-forge and Homebrew have it), for its llama-server.")
    model = Path(sys.argv[1]) if sys.argv[1:] else CONVERTED
    if model == CONVERTED and not model.exists():
        convert()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    with scratch_machine() as machine:
        options = f"--port {port} --threads 1 --ctx-size 2048 --api-key right --log-disable"
        options += " --repeat-penalty 1.12 --repeat-last-n 128"  # or so small a model never ends
        wait_for(machine.spawn(program, "--model", model.resolve(), *options.split()), address)
        machine.env.update(DUEBOOK_MODEL_URL=f"{address}/v1", DUEBOOK_MODEL=model.stem)
        del machine.env["DUEBOOK_DRAFTER"]
        wrong, right = ({"DUEBOOK_MODEL_KEY": key} for key in ("wrong", "right"))
        refused = machine.run("plan", "-", "--yes", stdin=CONVERSATION, env=wrong, status=1)
        shown = machine.run("plan", "-", "--yes", stdin=CONVERSATION, env=right)
        print(refused, shown, sep="\n")
        assert "refused the key" in refused
        assert f"drafted by {model.stem}" in shown
        assert "[x]" in shown or "[ ]" in shown, "the model drafted no task"
        assert len(machine.json("list")) == shown.count("[x]")


if __name__ == "__main__":
    main()
