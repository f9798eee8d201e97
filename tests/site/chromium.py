"""The status page in Chromium, and what every state of it must satisfy."""

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from rdmalab import wait_for

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
DESKTOP, PHONE = (1320, 800), (360, 740)
# The lowest contrast, as WCAG defines it, of any text with what lies behind it. It knows no translucency.
LOWEST_CONTRAST = """
    const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
        .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
        .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
    const behind = (element) => getComputedStyle(element).backgroundColor.startsWith("rgba")
        ? behind(element.parentElement) : getComputedStyle(element).backgroundColor;
    const faded = (element) =>
        element && (getComputedStyle(element).opacity < 1 || faded(element.parentElement));
    return Math.min(...[...document.querySelectorAll("body *")]
        .filter((element) => [...element.childNodes].some((node) => node.data?.trim()))
        .map((each) => faded(each) ? 1 : light(getComputedStyle(each).color) / light(behind(each)))
        .map((ratio) => Math.max(ratio, 1 / ratio)));
"""
OFF_SCREEN = """
    return [...document.querySelectorAll("body *")].filter((element) => element.checkVisibility())
        .filter((element) => element.getBoundingClientRect().right > document.documentElement.clientWidth)
        .map((element) => element.outerHTML.slice(0, 100));
"""


def start_chromium():
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu",
                 "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(flag)
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.run = browser.execute_script
        self.resize(*DESKTOP)

    def open(self, url):
        self.browser.get(url)
        wait_for(lambda: self.text("#verdict h2"), "the verdict")

    def each(self, selector, attribute):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e[arguments[1]])",
                        selector, attribute)

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "innerText")]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def wait_for(self, selector, text):
        try:
            wait_for(lambda: text in self.text(selector), f"{text!r} in {selector}")
        except Exception:
            print(self.text("body"), self.complaints())
            raise

    def wait_for_refresh(self):
        read_at = self.text("#updated")
        wait_for(lambda: self.text("#updated") != read_at, "a refresh")

    def click(self, selector):
        self.browser.find_element("css selector", selector).click()

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def unfold(self, selector="details"):
        self.run("document.querySelectorAll(arguments[0]).forEach((fold) => fold.open = true)", selector)

    def record_headlines(self):
        """Gives a function that lists every headline from now on, however briefly it stood."""
        self.run("""const banner = document.getElementById("verdict");
                    window.headlines = new Set();
                    new MutationObserver(() => headlines.add(banner.querySelector("h2").textContent))
                        .observe(banner, {subtree: true, childList: true, characterData: true});""")
        return lambda: self.run("return [...headlines]")

    def resize(self, width, height):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def set_scheme(self, scheme):
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                     {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def complaints(self):
        return [entry["message"] for entry in self.browser.get_log("browser") if entry["level"] != "DEBUG"]

    def assert_legible(self):
        """With everything unfolded: in both schemes, on a phone, with no tooltip and no foreign markup."""
        self.unfold("details:not(.block)")
        backgrounds = set()
        for scheme in ("dark", "light"):
            self.set_scheme(scheme)
            backgrounds.add(self.run("return getComputedStyle(document.body).backgroundColor"))
            assert self.run(LOWEST_CONTRAST) >= 4.5, scheme
        assert len(backgrounds) == 2
        self.resize(*PHONE)
        assert self.run(OFF_SCREEN) == []
        assert self.run("return document.documentElement.scrollWidth") <= PHONE[0]
        self.resize(*DESKTOP)
        assert not self.texts("main [title], main img, main b")
