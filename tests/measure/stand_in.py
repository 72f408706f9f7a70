"""A program with the flags and the replies of vLLM or SGLang: `stand_in.py ENGINE serve ...`.

Neither runs without a GPU. The model's name chooses a way of failing, and each start appends its
flags, variables and process ids to the file that STAND_IN_RECORD names.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile
from operator import eq

DTYPES = ["float32", "float16", "bfloat16"]
SWITCH = {"action": "store_true"}
FLAGS = {
    "vllm": {
        "model": {},
        "--seed": {"type": int},
        "--tensor-parallel-size": {"type": int},
        "--enable-prefix-caching": {"action": argparse.BooleanOptionalAction, "default": True},
        "--enable-prompt-tokens-details": SWITCH | {"dest": "reports_cache"},
        "--max-num-seqs": {"type": int, "default": 1024, "dest": "slots"},
        "--mamba-ssm-cache-dtype": {"choices": ["auto", *DTYPES]},
        "--gpu-memory-utilization": {"type": float},
    },
    "sglang": {
        "--model-path": {"dest": "model", "required": True},
        "--random-seed": {"type": int},
        "--tp-size": {"type": int},
        "--disable-radix-cache": SWITCH,
        "--enable-cache-report": SWITCH | {"dest": "reports_cache"},
        "--max-running-requests": {"type": int, "default": 4096, "dest": "slots"},
        "--mamba-ssm-dtype": {"choices": DTYPES},
        "--max-mamba-cache-size": {"type": int},
        "--mem-fraction-static": {"type": float},
    },
}


class Engine(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, name, flags):
        super().__init__((flags.host, flags.port), Handler)
        self.name, self.flags, self.prompts = name, flags, []
        if name == "vllm":
            self.caches, self.cap = flags.enable_prefix_caching, flags.slots
        else:
            self.caches = not flags.disable_radix_cache
            states = (flags.max_mamba_cache_size or 10**6) // (3 if self.caches else 1)
            self.cap = min(flags.slots, states)
        self.slots = threading.Semaphore(self.cap)

    def control(self, request):
        if self.flags.model == "never-ready":
            return None
        if self.name == "sglang":
            state = {"effective_max_running_requests_per_dp": self.cap}
            info = vars(self.flags) | {"version": "1.0.1", "api_key": "hunter2"}
            return {
                "GET /ready": {},
                "GET /v1/models": {"data": [{"id": "served"}]},
                "GET /server_info": info | {"internal_states": [state]},
                "POST /flush_cache?timeout=30": {},
            }.get(request)
        replies = {"GET /health": {}, "GET /version": {"version": "0.35.0"}}
        config = {
            "cache_config": {"enable_prefix_caching": self.caches},
            "scheduler_config": {"max_num_seqs": self.cap},
        }
        if os.environ.get("VLLM_SERVER_DEV_MODE") == "1":
            replies["GET /server_info?config_format=json"] = {"vllm_config": config}
            replies["POST /reset_prefix_cache"] = {"success": self.flags.model != "cannot-flush"}
        return replies.get(request)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.control(f"{self.command} {self.path}")
        if self.command == "POST" and reply is not None and reply.get("success", True):
            self.server.prompts.clear()
        self.send_response(404 if reply is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def do_POST(self):
        if self.path != "/v1/chat/completions":
            return self.do_GET()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        engine, words = self.server, body["messages"][0]["content"].split()
        if engine.flags.model == "dies":
            print("a worker thread has crashed", flush=True)
            os._exit(70)
        if engine.flags.model == "hangs":
            print("decoding for ever", flush=True)
            time.sleep(3600)
        shared = (len(list(takewhile(bool, map(eq, words, seen)))) for seen in list(engine.prompts))
        cached = max(shared, default=0) * engine.caches
        engine.prompts.append(words)
        self.send_response(200)
        self.end_headers()
        self.event({"choices": [{"delta": {"role": "assistant", "content": ""}}]})
        with engine.slots:
            for _ in range(body["max_tokens"] // 4):
                self.event({"choices": [{"delta": {"content": "four tokens at once"}}]})
                time.sleep(0.004)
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
    for flag, options in FLAGS[name].items():
        parser.add_argument(flag, **options)
    return parser.parse_args(arguments)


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
    Engine(name, flags).serve_forever(0.05)


if __name__ == "__main__":
    main(*sys.argv[1:])
