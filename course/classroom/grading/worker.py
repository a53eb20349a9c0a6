"""Runs cells through nbval's kernel driver: a line of JSON in for each, and a line out.

nbval's own verdicts are not used. They compare with outputs that the student stored, obey
comments that the student wrote, and go wrong after a timeout.
"""

import json
import os
import shutil
import sys
import time
from queue import Empty
from typing import Any

import psutil
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel

READY = "ready"
PATIENCE = 5  # however busy the machine, a cell gets this many times its limit and no more
_GRACE = 3  # seconds for an interrupted cell to stop


def _await_reply(kernel: RunningKernel, request: str, limit: float) -> dict[str, Any] | None:
    """Return the reply, or None if the kernel dies or uses up its time.

    A kernel that is computing is charged its processor time, so a busy machine fails no one.
    """
    process = psutil.Process(kernel.km.provisioner.pid)
    start = then = time.monotonic()
    charged, worked = 0.0, sum(process.cpu_times()[:2])
    while charged < limit and then - start < PATIENCE * limit and kernel.is_alive():
        try:
            message = kernel.get_message("shell", timeout=0.2)
        except Empty:
            now, total = time.monotonic(), sum(process.cpu_times()[:2])
            charged += min(total - worked or now - then, now - then)
            then, worked = now, total
        else:
            if message["parent_header"].get("msg_id") == request:
                return message["content"]
    return None


def _run(kernel: RunningKernel, code: str, limit: float) -> dict[str, Any]:
    request = kernel.execute_cell_input(code, allow_stdin=False)
    reply = _await_reply(kernel, request, limit)
    if reply is None and kernel.is_alive():
        kernel.interrupt()
        return {"status": "timeout", "lost": _await_reply(kernel, request, _GRACE) is None}
    payloads = {payload.get("source"): payload for payload in (reply or {}).get("payload", [])}
    if reply is None or "ask_exit" in payloads:
        return {"status": "died", "lost": True}
    error = f"{reply.get('ename')}: {reply.get('evalue')}"[:1000] if "ename" in reply else ""
    return {"status": reply["status"], "error": error, "report": payloads.get("referee", {})}


def main(files: str, folder: str, inner: str, memory: str) -> None:
    """Serve cells, until input ends, from ``inner`` in a new ``folder`` that copies ``files``."""
    if sys.platform == "linux":
        import resource

        limits = {resource.RLIMIT_DATA: int(memory), resource.RLIMIT_FSIZE: int(memory)}
        for kind, most in {**limits, resource.RLIMIT_CORE: 0}.items():
            resource.setrlimit(kind, (most, most))
    shutil.copytree(files, folder)
    replies = os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)  # the kernel inherits this, and must not write among the replies
    start = os.path.join(folder, inner)
    kernel = RunningKernel(CURRENT_ENV_KERNEL_NAME, cwd=start, startup_timeout=120)
    kernel.kc.iopub_channel.stop()  # outputs are never read, so a flood costs no memory
    os.dup2(nowhere, 2)
    try:
        print(READY, file=replies, flush=True)
        for line in sys.stdin:
            print(json.dumps(_run(kernel, **json.loads(line))), file=replies, flush=True)
    finally:
        kernel.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
