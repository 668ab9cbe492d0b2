"""A receiver that verifies askhook's webhooks, answers the questions that have
a recommended choice, and sends back a turn that changed no test.

    WEBHOOK_SECRET=whsec_… python3 receiver.py
"""

import base64
import hmac
import json
import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

KEY = base64.b64decode(os.environ["WEBHOOK_SECRET"].removeprefix("whsec_"))
if len(KEY) < 24:
    raise SystemExit("Set WEBHOOK_SECRET to the endpoint's secret.")


def verify(headers, body):
    timestamp = headers.get("webhook-timestamp", "")
    if not timestamp.isdecimal() or abs(time.time() - float(timestamp)) > 300:
        return False
    signed = f"{headers.get('webhook-id')}.{timestamp}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(KEY, signed, "sha256"))
    signatures = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(expected, signature) for signature in signatures)


def answer(event):
    question = event["data"]
    choices = [label for label in question["choices"] or [] if label.endswith("(Recommended)")]
    if not choices or "answer_url" not in event or question["terminal_only"]:
        return  # leave it to a person
    body = json.dumps({"choices": choices[:1]}).encode()
    try:
        urlopen(Request(event["answer_url"], body, {"content-type": "application/json"}), timeout=10).close()
    except HTTPError as error:
        if error.code != 409:  # 409: someone was quicker
            raise  # with no reply, askhook will try again


def decide(turn):
    if turn.get("attempt") or any("test" in path for path in turn.get("changed_paths") or []):
        return {}
    return {"action": "continue", "message": "Add a test for this change."}


class Receiver(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self):
        size = int(self.headers.get("content-length", 0))
        if not 0 <= size <= 8 << 20:
            return self.send_error(413)
        body = self.rfile.read(size)
        if not verify(self.headers, body):
            return self.send_error(401)
        event = json.loads(body)
        print(event["id"], event["type"], flush=True)
        if event["type"] == "on_clarify":
            answer(event)
        reply = decide(event["data"]) if event["type"] == "pre_verify" else {}
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8080))), Receiver).serve_forever()
