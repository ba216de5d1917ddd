"""Steps through the viewer's pages in Chromium. With SCREENSHOTS=DIR, it saves a picture of each lesson's steps."""

import os
import shutil
import xml.etree.ElementTree as ElementTree

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from pages import PageTest

# For each lesson: its answers as the page shows them, and for parts of the page, what some step must show there.
LESSONS = {
    "roots": (["B, G", "E"], {"looks": "A:black B:white C:grey D:white E:black F:black G:white", "queue": "C"}),
    "counting": (["B, D", "B, D", "none", "C, E"], {"stage": "count 2", "caption": "lowers A to 1, B to 0, D to 0"}),
    "mark-sweep": (["none", "1024", "no"], {"free": "2048 3072", "caption": "in a span that is swept for it now"}),
    "copying": (["A, B, C, D", "2"], {"forwards": "A B C D", "caption": "D was copied before"}),
    "compaction": (["none", "C, D, E", "no", "yes"], {"plans": "C D E", "places": "D:6144 E:53248 E:8192"}),
    "generations": (["From-space", "A, B", "C", "B"], {"stage": "age 2", "caption": "is promoted to Old at age 2"}),
    "cards": (["1", "1", "none"], {"cards": "2048", "caption": "B is not traced, but a card"}),
    "lost-object": (["A", "C"], {"looks": "A:black B:black C:lost", "caption": "a root reaches it through A"}),
    "barriers": (["none", "none", "none", "D"], {"caption": "the barrier logs C", "stage": "Barrier log"}),
    "cms": (["0", "1"], {"caption": "Concurrent mode failure", "phase": "Concurrent Sweep", "free": "4096"}),
    "g1": (["X, Y, Z", "E, F"], {"queue": "D→E", "cards": "4096", "caption": "X, Y and Z is reclaimed"}),
    "references": (["W, F, V", "A, C, F"], {"stage": "phantom, cleared", "caption": "when its finalizer runs"}),
    "layout": (["45120", "1"], {"buffers": "1 2", "stage": "header: type 1, age 1"}),
    "tuning": (["Small young, All young"], {"caption": "GC(0) Pause Young (Allocation Failure)"}),
    "leak": (["16 MB", "No cache, No history"], {"caption": "The program runs out of memory"}),
}

READ_PAGE = """
    const all = (selector) => [...document.querySelectorAll(selector)];
    const each = (name, more) => all(`[data-${name}]`).filter((part) => part.dataset[name])
        .map((part) => part.dataset[name] + (more ? ":" + part.dataset[more] : "")).sort().join(" ");
    const [stage, caption] = ["stage", "caption"].map((id) => document.getElementById(id));
    const frame = stage.getBoundingClientRect();
    const isCut = (text) => {
        const {left, right, top, bottom} = text.getBoundingClientRect();
        return left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom;
    };
    return {
        position: document.getElementById("position").textContent, caption: caption.innerText, stage: stage.textContent,
        phase: document.querySelector("[aria-current]").title, answers: all(".answer").map((part) => part.textContent),
        looks: each("node", "look"), places: each("block", "place"), queue: each("item"), free: each("free"),
        forwards: each("forward"), plans: each("plan"), cards: each("card"), buffers: each("buffer"),
        edges: each("edge"), cut: all("#stage text").filter(isCut).map((text) => text.textContent),
        scrolls: [caption, document.getElementById("intro"), document.documentElement]
            .some((part) => part.scrollHeight > part.clientHeight + 1),
    };
"""


class BrowserTest(PageTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "force-prefers-reduced-motion"]
        for flag in flags + (["no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument("--" + flag)
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": False})

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, lesson, *options):
        self.browser.get(self.page(lesson, *options).as_uri())
        return self.read()

    def read(self):
        return self.browser.execute_script(READ_PAGE)

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()
        return self.read()

    def click(self, name):
        self.browser.find_element(By.XPATH, f'//button[.="{name}" or @title="{name}"]').click()
        return self.read()


class Lessons(BrowserTest):
    def test_every_step_of_every_lesson(self):
        self.assertEqual(self.names("lessons"), list(LESSONS))
        for lesson, (answers, sights) in LESSONS.items():
            with self.subTest(lesson):
                steps = self.step_through(lesson)
                self.assertEqual([answer for step in steps for answer in step["answers"]], answers)
                for part, sight in sights.items():
                    self.assertIn(sight, "\n".join(step[part] for step in steps))

    def step_through(self, lesson):
        first = self.open(lesson)
        self.assertFalse(first["scrolls"])
        count = int(first["position"].split(" / ")[1])
        steps = []
        for number in range(2, count + 1):
            # An event made in the page costs a fraction of a real key, which the other tests press.
            step = self.browser.execute_script(
                'document.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));' + READ_PAGE)
            self.assertEqual((step["position"], step["cut"], step["scrolls"]), (f"{number} / {count}", [], False))
            self.assertGreater(len(step["caption"]), 15)
            self.assertNotRegex(step["caption"] + step["stage"], "undefined|NaN")
            steps.append(step)
            if "SCREENSHOTS" in os.environ:
                self.browser.save_screenshot(f"{os.environ['SCREENSHOTS']}/{lesson}-{number:03}.png")
        return steps


class Viewer(BrowserTest):
    def test_keys(self):
        self.open("roots")
        start = self.press(Keys.RIGHT)
        self.assertIn("A B", start["edges"])
        self.assertNotIn("A B", self.press(Keys.RIGHT, Keys.PAGE_DOWN)["edges"])
        self.assertEqual(self.press(Keys.LEFT, Keys.PAGE_UP), start)
        phases = [self.press(Keys.DOWN)["phase"] for _ in range(3)]
        self.assertEqual(phases, ["Predict", "Full pause", "Full pause: Mark live objects"])
        self.assertEqual(self.press(Keys.UP)["phase"], "Full pause")
        self.assertEqual(self.press(Keys.END)["answers"], ["E"])
        self.assertEqual(self.press(Keys.HOME)["phase"], "Text")
        marking = self.click("Full pause: Mark live objects")
        self.assertIn("The trace begins", marking["caption"])
        self.browser.refresh()
        self.assertEqual(self.read(), marking)

    def test_play_stops_at_a_question(self):
        self.open("roots")
        self.press(Keys.RIGHT, Keys.RIGHT, Keys.SPACE)
        WebDriverWait(self.browser, 60).until(lambda _: self.read()["phase"] == "Predict")
        self.assertEqual(self.browser.find_element(By.ID, "play").text, "Play")

    def test_predictions(self):
        self.open("copying")
        self.click("Predict")
        for name in ["D", "X", "A", "B", "C", "X"]:
            self.click(name)
        self.assertIn("✓ as you predicted", self.click("Check")["caption"])
        self.press(Keys.RIGHT)
        self.browser.find_element(By.TAG_NAME, "input").send_keys("3")
        self.assertIn("✗ you predicted 3", self.press(Keys.END)["caption"])

    def test_two_collectors_on_any_scenario(self):
        self.open(self.scenario("new X A\ndrop X\ncollect"), "--config", "mark-sweep", "--config", "copying")
        self.assertEqual(self.press(Keys.END)["places"], "A:1024 A:32768 X:0")

    def test_saves_a_step_as_svg(self):
        self.browser.execute_cdp_cmd("Page.setDownloadBehavior",
                                     {"behavior": "allow", "downloadPath": str(self.folder)})
        self.open("copying")
        step = self.press(*[Keys.RIGHT] * 6, "s")
        saved = self.folder / "copying-7.svg"
        WebDriverWait(self.browser, 60).until(lambda _: saved.exists() and saved.stat().st_size)
        texts = [text.text for text in ElementTree.parse(saved).iter("{http://www.w3.org/2000/svg}text")]
        self.assertIn("To-space", texts)
        self.assertIn(step["caption"], " ".join(texts))

    def test_a_teachers_text_stays_text(self):
        text = "</script><b>{0} & <!-- $1 # café"
        self.open(self.scenario(f"title {text}\nsay {text}\nnew A"))
        self.assertEqual((self.browser.title, self.read()["caption"]), (text, text))

    def test_heap_map(self):
        self.gclab("run", "fragmenter", "--config", "mark-sweep", "--heap", "256m", "--set", "batches=40",
                   "--heap-map", "map.json")
        self.assertRegex(self.open("map.json")["caption"], r"The program ends after .* with \d+ pause")
        pause = self.press(Keys.END)
        self.assertRegex(pause["stage"], r"Before GC\(\d+\).*After.* MB in holes")
        self.assertEqual(pause["cut"], [])
