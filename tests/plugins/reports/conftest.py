import os

import pytest


@pytest.fixture(scope="session")
def browser(program):
    """Headless Chromium. Open a report with `browser.get(path.as_uri())`."""
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for argument in (
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-dev-shm-usage",
        "--window-size=1280,1800",
    ):
        options.add_argument(argument)
    if os.geteuid() == 0:
        # Chromium's sandbox cannot start as root.
        options.add_argument("--no-sandbox")
    # Given a driver's path, Selenium does not look for one to download.
    service = webdriver.ChromeService(program("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as driver:
        yield driver
