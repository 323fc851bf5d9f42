import html
import json
import os
import re
import shutil
import subprocess

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--allow-file-access-from-files",
    "--enable-logging=stderr",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
# The report allows no script, so a frame around it does the looking.
PROBE = """<!doctype html><output></output>
<script>
function look(frame) {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  document.querySelector("output").textContent = JSON.stringify({
    decoded: all("img").map(image => image.complete && image.naturalWidth > 0),
    requests: frame.contentWindow.performance.getEntriesByType("resource").map(each => each.name),
    lost_links: all("a").filter(link => !page.getElementById(link.hash.slice(1))).length,
    scripts: all("script").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
}
</script>
<iframe src="PAGE" width="420" onload="look(this)"></iframe>"""

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


def visit(page, scratch):
    """What the probe saw, and the console's messages, where a blocked request would show."""
    probe = scratch / "probe.html"
    probe.write_text(PROBE.replace("PAGE", page.as_uri()))
    profile = f"--user-data-dir={scratch / 'profile'}"
    command = [CHROMIUM, *FLAGS, profile, "--dump-dom", probe.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    seen = json.loads(html.unescape(re.search("<output>(.*)</output>", done.stdout)[1]))
    return seen, [line for line in done.stderr.splitlines() if ":CONSOLE" in line]


def test_the_page_is_whole_offline_and_fits_a_phone(reported, tmp_path):
    alone = shutil.copy(reported.folder / "report.html", tmp_path / "report.html")
    seen, console = visit(alone, tmp_path)
    figures = len(list(reported.folder.glob("figures/*.png")))
    assert figures >= 8
    expected = {"requests": [], "lost_links": 0, "scripts": 0, "overflow": 0}
    assert seen == expected | {"decoded": [True] * figures}
    assert console == []


def test_the_probe_notices_an_image_from_outside_the_page(reported, tmp_path):
    page = tmp_path / "report.html"
    whole = (reported.folder / "report.html").read_text("utf-8")
    page.write_text(re.sub('src="data:[^"]*"', 'src="beside.png"', whole, count=1), "utf-8")
    seen, console = visit(page, tmp_path)
    assert seen["decoded"].count(False) == 1
    assert any("beside.png" in line for line in console)
