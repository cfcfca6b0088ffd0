import itertools
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
FLAGS = (
    "--headless",
    "--no-sandbox",  # containers run as root, where Chromium will not start otherwise
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-port=0",
)
PATIENCE = 120  # seconds


class Browser:
    """One tab of headless Chromium, driven over the DevTools protocol."""

    def __init__(self, program, profile):
        import websocket

        command = [program, *FLAGS, f"--user-data-dir={profile}", "about:blank"]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.events, self._ids, self._session = [], itertools.count(1), {}
        note, deadline = Path(profile, "DevToolsActivePort"), time.monotonic() + PATIENCE
        while not note.exists() or len(note.read_text().split()) < 2:
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"{program} did not start")
            time.sleep(0.1)
        port, path = note.read_text().split()
        self._socket = websocket.create_connection(
            f"ws://127.0.0.1:{port}{path}", PATIENCE, suppress_origin=True, http_no_proxy=["127.0.0.1"]
        )
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params, **self._session}))
        while (message := json.loads(self._socket.recv())).get("id") != number:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def open(self, path, width=1200, media="screen"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", media=media)
        self.events.clear()
        self.call("Page.navigate", url=Path(path).as_uri())
        while not self._seen("Page.loadEventFired"):
            self.events.append(json.loads(self._socket.recv()))

    def run(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def visible(self, selector):
        """The text of each element that matches and is shown."""
        every = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.run(f"{every}.filter(e => e.checkVisibility()).map(e => e.textContent)")

    def click(self, selector):
        x, y = self.run(
            f"(e => (e.scrollIntoView({{block: 'center'}}), r = e.getClientRects()[0], [r.x + 3, r.y + r.height / 2]))"
            f"(document.querySelector({json.dumps(selector)}))"
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, selector, text):
        self.run(f"(e => (e.focus(), e.select()))(document.querySelector({json.dumps(selector)}))")
        self.call("Input.insertText", text=text)

    def complaints(self):
        return self._seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    def requests(self):
        urls = [event["params"]["request"]["url"] for event in self._seen("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith("data:")]

    def _seen(self, *methods):
        return [event for event in self.events if event.get("method") in methods]

    def close(self):
        self._socket.close()
        self.process.terminate()
        self.process.wait(PATIENCE)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("STYLOMETRY_REQUIRE_BROWSER") else pytest.skip)("Chromium is not on PATH")
    tab = Browser(program, tmp_path_factory.mktemp("profile"))
    yield tab
    tab.close()
