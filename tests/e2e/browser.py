"""Works the viewer's page in headless Chromium, as a user would. No host can be reached."""

import base64
import io
import os
import shutil

import numpy as np
from PIL import Image, ImageColor
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.support.ui import Select, WebDriverWait

PATIENCE = 40  # seconds; only a guard against hangs
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]


class Browser:
    # A script for the chosen entity's fields, as pairs. A number has all its digits.
    FIELDS = """[...document.querySelectorAll("#inspector tr")].map(({cells: [name, cell]}) =>
        [name.textContent, cell.querySelector("data")?.value ?? cell.textContent])"""

    def __init__(self, profile):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.script = self.driver.execute_script

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def wait(self, condition):
        WebDriverWait(self.driver, PATIENCE, 0.02).until(lambda _: condition())

    def open(self, path, width=820, height=600):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.get(path.as_uri())
        self.wait(self.has_started)

    def has_started(self):
        assert self.complaints() == [] and "could not be shown" not in self.text("#failure")
        return self.script("return document.body.ariaBusy") == "false"

    def play_rate(self):
        """Plays the whole run as fast as it can go, and gives the frames a second."""
        self.press("]" * 9)
        return self.driver.execute_async_script("""
            const [done] = arguments, play = document.getElementById("play");
            const frames = document.getElementById("slider").max, start = performance.now();
            play.click();
            new MutationObserver(() => done(1000 * frames / (performance.now() - start)))
                .observe(play, {attributes: true});""")

    def complaints(self):
        """What the console has said since the last call: errors, and loads that were refused."""
        return [entry["message"][-300:] for entry in self.driver.get_log("browser")]

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".map(node => node.textContent)", selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def find(self, selector):
        return self.driver.find_elements("css selector", selector)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def choose(self, layer, column):
        """Colours a layer by a column that has labels."""
        Select(self.find("#stage select")[layer]).select_by_visible_text(column)
        self.script("document.activeElement.blur()")
        self.wait(lambda: self.legend(layer))

    def click(self, across, down, panel=0):
        """At those shares of a panel's width and height."""
        box = self.script("arguments[0].scrollIntoView({block: 'center'});"
                          "return arguments[0].getBoundingClientRect()", self.find("canvas")[panel])
        for kind in "mousePressed", "mouseReleased":
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "button": "left", "clickCount": 1,
                "x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]})

    def pixels(self, panel=0):
        address = self.script("return arguments[0].toDataURL()", self.find("canvas")[panel])
        content = io.BytesIO(base64.b64decode(address.partition(",")[2]))
        return np.array(Image.open(content).convert("RGB"))

    def legend(self, layer=0):
        """By label, its colour and its count."""
        entries = self.script("""
            return [...document.querySelectorAll("#stage .legend")[arguments[0]]
                    .querySelectorAll(".entry")].map(({children: [mark, label, count]}) =>
                [label.textContent, mark.firstChild.getAttribute("fill"), count.textContent])
        """, layer)
        return {label: (ImageColor.getrgb(color), int(count.replace(",", "")))
                for label, color, count in entries}

    def inspected(self, name):
        """The fields of the entity of that name, once it is shown."""
        self.wait(lambda: self.texts("#inspector:not([hidden]) h2") == [name])
        return dict(self.script(f"return {self.FIELDS}"))
