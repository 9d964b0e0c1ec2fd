"""Opens a report in Chromium, over a pipe, and prints what a reader would see and do.

browser.py PAGE [SCREENSHOT [WIDTH HEIGHT [light|dark]]]
"""

import base64
import fcntl
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

INSPECT = """(() => {
  const all = (query, root = document) => [...root.querySelectorAll(query)];
  const lines = [`title: ${document.title}`, `scripts: ${all("script").length}`,
    `images: ${all("img").length}`,
    `overflows: ${document.documentElement.scrollWidth > innerWidth}`,
    ...all(".incomplete li").map((item) => `incomplete: ${item.textContent}`)];
  const distance = (point, box) => Math.hypot(
    Math.max(box.x - point.x, 0, point.x - box.x - box.width),
    Math.max(box.y - point.y, 0, point.y - box.y - box.height));
  for (const finding of all("article")) {
    lines.push(`finding: ${finding.querySelector("a").textContent}`);
    lines.push(`lanes: ${all(".head", finding).map((head) => head.textContent).join(" | ")}`);
    const stepAt = (point) => all(".step", finding)
      .find((step) => distance(point, step.parentNode.getBBox()) < 3)?.firstChild.textContent;
    for (const edge of all(".edge", finding))
      lines.push(`${edge.classList[1]}: ${stepAt(edge.getPointAtLength(0))} -> ` +
        stepAt(edge.getPointAtLength(edge.getTotalLength())));
    lines.push(...all("td code", finding).map((code) => `source: ${code.textContent}`));
  }
  const choose = (id, text) => {
    const select = document.getElementById(id);
    select.value = [...select.options].find((option) => option.text.includes(text))?.value ?? "";
    select.dispatchEvent(new Event("change"));
    const visible = all("article").filter((finding) => finding.offsetParent).length;
    lines.push(`${id} ${text}: ${visible} visible, ${document.getElementById("shown").value}`);
  };
  for (const [id, text] of [["check", "buffer-use"], ["file", "<img"], ["check", "host-access"],
                            ["file", "All"], ["check", "All"]])
    if (document.getElementById(id)) choose(id, text);
  return lines.join("\\n");
})()"""


class Browser:
    def __init__(self, profile):
        commands, self.commands = os.pipe()
        replies, writer = os.pipe()

        def use_descriptors_3_and_4():
            for number, spare in [
                (3, fcntl.fcntl(commands, fcntl.F_DUPFD, 10)),
                (4, fcntl.fcntl(writer, fcntl.F_DUPFD, 10)),
            ]:
                os.dup2(spare, number)

        flags = ["--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["chromium", "--disable-gpu", "--hide-scrollbars", *flags],
            preexec_fn=use_descriptors_3_and_4,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        )
        os.close(writer)
        self.replies, self.unread, self.events, self.session = replies, b"", [], {}

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += os.read(self.replies, 1 << 20) or sys.exit("Chromium ended")
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]


def main(page, screenshot=None, width="1280", height="800", scheme="light"):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            target = browser.call("Target.createTarget", url="about:blank")
            browser.session = browser.call("Target.attachToTarget", flatten=True, **target)
            for domain in ("Page", "Network", "Log", "Runtime"):
                browser.call(f"{domain}.enable")
            size = {"width": int(width), "height": int(height), "deviceScaleFactor": 1.5}
            browser.call("Emulation.setDeviceMetricsOverride", mobile=False, **size)
            colours = {"name": "prefers-color-scheme", "value": scheme}
            browser.call("Emulation.setEmulatedMedia", features=[colours])
            browser.call("Page.navigate", url=Path(page).resolve().as_uri())
            while not browser.seen("Page.loadEventFired"):
                browser.receive()
            if screenshot:
                image = browser.call("Page.captureScreenshot")["data"]
                Path(screenshot).write_bytes(base64.b64decode(image))
            result = browser.call("Runtime.evaluate", expression=INSPECT)["result"]
            print(result.get("value", result))
            print("requests:", len(browser.seen("Network.requestWillBeSent")))
            print(
                "errors:", browser.seen("Log.entryAdded") + browser.seen("Runtime.exceptionThrown")
            )
        finally:
            browser.process.terminate()
            browser.process.wait()


main(*sys.argv[1:])
