"""A program with the flags and the replies of vLLM or SGLang: `stand_in.py ENGINE serve ...`.

test_conformance.py holds it and the real engines to the same expectations. A word is a token. The
model's name chooses a way of failing, and each start appends its flags, variables and process ids
to the file that STAND_IN_RECORD names.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile
from operator import eq

DTYPES = ["float32", "float16", "bfloat16"]
SWITCH = {"action": "store_true"}
ON_BY_DEFAULT = {"action": argparse.BooleanOptionalAction, "default": True}
LEADING, TRAILING = ["<system>", "be", "helpful", "<user>"], ["<assistant>"]
FLAGS = {
    "vllm": {
        "model": {},
        "--seed": {"type": int},
        "--tensor-parallel-size": {"type": int},
        "--enable-prefix-caching": ON_BY_DEFAULT,
        "--enable-chunked-prefill": ON_BY_DEFAULT,
        "--enable-prompt-tokens-details": SWITCH | {"dest": "reports_cache"},
        "--max-num-seqs": {"type": int, "default": 1024},
        "--max-num-batched-tokens": {"type": int, "default": 2048},
        "--max-model-len": {"type": int},
        "--mamba-ssm-cache-dtype": {"choices": ["auto", *DTYPES], "default": "auto"},
        "--gpu-memory-utilization": {"type": float},
        "--kv-cache-dtype": {"dest": "cache_dtype", "default": "auto"},
        "--speculative-config": {"type": json.loads},
        "--block-size": {"type": int, "default": 16},
    },
    "sglang": {
        "--model-path": {"dest": "model", "required": True},
        "--device": {"choices": ["cpu", "cuda"], "default": "cuda"},
        "--random-seed": {"type": int},
        "--tp-size": {"type": int},
        "--disable-radix-cache": SWITCH,
        "--enable-cache-report": SWITCH | {"dest": "reports_cache"},
        "--max-running-requests": {"type": int},
        "--chunked-prefill-size": {"type": int, "default": 4096},
        "--context-length": {"type": int},
        "--mamba-ssm-dtype": {"choices": DTYPES},
        "--max-mamba-cache-size": {"type": int},
        "--mem-fraction-static": {"type": float},
        "--kv-cache-dtype": {"choices": ["auto", "fp8_e4m3", "fp8_e5m2"], "default": "auto"},
        "--speculative-algorithm": {"choices": ["NGRAM", "NEXTN", "EAGLE", "EAGLE3", "STANDALONE"]},
        "--speculative-draft-model-path": {},
        "--speculative-num-steps": {"type": int},
        "--speculative-eagle-topk": {"type": int},
        "--speculative-num-draft-tokens": {"type": int},
        "--page-size": {"type": int, "default": 1},
    },
}


class Engine(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, name, flags):
        super().__init__((flags.host, flags.port), Handler)
        self.name, self.flags, self.prompts = name, flags, []
        if flags.model == "ignores-flags":
            flags.quantization = None
        if name == "vllm":
            self.caches, self.cap = flags.enable_prefix_caching, flags.max_num_seqs
            self.block = flags.block_size
        else:
            self.caches, self.block = not flags.disable_radix_cache, flags.page_size
            states = (flags.max_mamba_cache_size or 10**6) // (5 if self.caches else 1)
            self.cap = min(flags.max_running_requests or 4096, states)
        self.slots = threading.Semaphore(self.cap)

    def control(self, request):
        model, flags = self.flags.model, vars(self.flags)
        if model == "never-ready":
            return None
        if self.name == "sglang":
            state = {"effective_max_running_requests_per_dp": self.cap}
            info = flags | {"version": "0.5.9" if model == "old" else "1.0.1", "api_key": "hunter2"}
            return {
                "GET /ready": None if model == "old" else {},
                "GET /v1/models": {"data": [{"id": "served"}]},
                "GET /server_info": info | {"internal_states": [state]},
                "POST /flush_cache?timeout=30": {},
            }.get(request)
        replies = {"GET /health": {}, "GET /version": {"version": "0.35.0"}}
        sections = ("model_config", "cache_config", "scheduler_config", "parallel_config")
        config = dict.fromkeys(sections, flags) | {
            "speculative_config": flags["speculative_config"]
        }
        if os.environ.get("VLLM_SERVER_DEV_MODE") == "1":
            replies["POST /reset_prefix_cache"] = {"success": model != "cannot-flush"}
            if model != "no-server-info":
                replies["GET /server_info?config_format=json"] = {"vllm_config": config}
        return replies.get(request)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.control(f"{self.command} {self.path}")
        if self.command == "POST" and reply is not None and reply.get("success", True):
            self.server.prompts.clear()
        self.reply(reply)

    def reply(self, data):
        self.send_response(404 if data is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    def do_POST(self):
        if self.path not in ("/v1/chat/completions", "/tokenize"):
            return self.do_GET()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        engine, words = self.server, [*LEADING, *body["messages"][0]["content"].split(), *TRAILING]
        if self.path == "/tokenize":
            return self.reply({"tokens": list(map(hash, words))})
        if engine.flags.model == "dies":
            print("a worker thread has crashed", flush=True)
            os._exit(70)
        if engine.flags.model == "hangs":
            print("decoding for ever", flush=True)
            time.sleep(3600)
        shared = (len(list(takewhile(bool, map(eq, words, seen)))) for seen in list(engine.prompts))
        cached = max(shared, default=0) // engine.block * engine.block if engine.caches else 0
        engine.prompts.append(words)
        self.send_response(200)
        self.end_headers()
        self.event({"choices": [{"delta": {"role": "assistant", "content": ""}}]})
        with engine.slots:
            for _ in range(max(body["max_tokens"] // 4, 1)):
                self.event({"choices": [{"delta": {"content": "four tokens at once"}}]})
                time.sleep(0.004)
        self.event({"choices": [{"delta": {}, "finish_reason": "length"}]})
        usage = {"prompt_tokens": len(words), "completion_tokens": body["max_tokens"]}
        if engine.flags.reports_cache and cached:
            usage["prompt_tokens_details"] = {"cached_tokens": cached}
        self.event({"choices": [], "usage": usage})
        self.wfile.write(b"data: [DONE]\n\n")
        return None

    def event(self, data):
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    def log_message(self, *_):
        pass


def parse_flags(name, arguments):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("command", choices=["serve"])
    parser.add_argument("--host", required=True, choices=["127.0.0.1"])
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--served-model-name")
    parser.add_argument("--quantization", choices=["fp8"])
    for flag, options in FLAGS[name].items():
        parser.add_argument(flag, **options)
    return parser.parse_args(arguments)


def start_sglang(flags):
    """It builds kernels and calls its own port. If either fails, it ends itself with signal 9."""
    error = None
    if flags.model == "builds-kernels" and not shutil.which("stand-in-ninja"):
        error = "FileNotFoundError: [Errno 2] No such file or directory: 'stand-in-ninja'"
    if os.environ.get("http_proxy") and flags.host not in os.environ.get("no_proxy", ""):
        error = "requests.exceptions.ProxyError: Unable to connect to proxy"
    if error:
        print(f"Traceback (most recent call last):\n  ...\n{error}", flush=True)
    if error or flags.model == "oom-killed":
        os.kill(os.getpid(), signal.SIGKILL)


def main(name, *arguments):
    flags = parse_flags(name, arguments)
    # Like the real ones it has a child, and this one ignores a polite request to end.
    child = subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 600"])
    start = {"engine": name, "flags": vars(flags), "variables": dict(os.environ)}
    with open(os.environ["STAND_IN_RECORD"], "a") as record:
        print(json.dumps(start | {"pids": [os.getpid(), child.pid]}), file=record)
    print("\x1b[32mloading weights\x1b[0m", flush=True)
    if flags.model == "too-large":
        sys.exit("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 GiB")
    if name == "sglang":
        start_sglang(flags)
    Engine(name, flags).serve_forever(0.05)


if __name__ == "__main__":
    main(*sys.argv[1:])
