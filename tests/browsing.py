"""A visitor in real Chromium, who uses a pointer or only the keyboard, and notices what must never be seen."""

import os
import re

from playwright.sync_api import expect

_RAW = re.compile(r"\\[a-zA-Z]{2,}|[\^_]\{|\$[^${\s][^$]*\$")


class Visitor:
    def __init__(self, browser, address, name, *, phone=False, dark=False, keyboard=False, **options):
        self.context = browser.new_context(
            viewport={"width": 375, "height": 720} if phone else {"width": 1100, "height": 850},
            color_scheme="dark" if dark else "light",
            has_touch=phone,
            permissions=["clipboard-read", "clipboard-write"],
            **options,
        )
        self.page, self.name, self.keyboard, self.faults = self.context.new_page(), name, keyboard, []
        self.page.set_default_timeout(60_000)
        own = (re.match(r"http://[^/]+", address)[0], "data:", "blob:")
        self.page.on("request", lambda request: request.url.startswith(own) or self.faults.append(request.url))
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", self._answer)
        self.page.goto(address)

    def _answer(self, dialog):
        self.faults += [dialog.message] * (dialog.type != "confirm")
        dialog.accept()

    def _reach(self, target):
        expect(target).to_be_visible()
        is_ahead = (
            "it => it === document.activeElement ? null : !(it.compareDocumentPosition(document.activeElement) & 4)"
        )
        for _ in range(400):
            if (ahead := target.evaluate(is_ahead)) is None:
                return
            self.page.keyboard.press("Tab" if ahead else "Shift+Tab")
        raise AssertionError(f"the keyboard can't reach {target}")

    def use(self, target, key="Enter"):
        if self.keyboard:
            self._reach(target)
            self.page.keyboard.press(key)
        else:
            target.click()

    def press(self, name, role="button", exact=False):
        self.use(self.page.get_by_role(role, name=name, exact=exact).first)

    def tab(self, name):
        self.press(name, "tab")

    def write(self, label, text, then="Enter"):
        box = self.page.get_by_role("textbox", name=label)
        self._reach(box) if self.keyboard else box.click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)
        if then:
            self.page.keyboard.press(then)

    def choose(self, formula, action):
        self.use(formula)
        item = self.page.get_by_role("menuitem", name=action)
        if not self.keyboard:
            return item.click()
        for _ in range(self.page.get_by_role("menuitem").all_inner_texts().index(action)):
            self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def looks(self, scene):
        """With SCREENSHOTS naming a folder, it also saves what it sees."""
        assert not (raw := _RAW.findall(self.page.locator("body").inner_text())), raw
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert self.faults == [], self.faults
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{scene}-{self.name}.png")
