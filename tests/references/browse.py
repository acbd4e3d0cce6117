"""browse.py PAGE: what Chromium makes of a page: its elements, its text, and how it lays them out."""

import html
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# The page may run no script of its own, so one around it does the asking.
PROBE = """<meta charset="utf-8"><iframe src="URL" width="1200" height="800" onload="
  const page = this.contentDocument;
  const all = selector => [...page.querySelectorAll(selector)];
  const fits = svg => [...svg.querySelectorAll('g')].every(marks => {
    const box = marks.getBBox();
    return box.x >= 0 && box.y >= 0 && box.x + box.width <= 460 && box.y + box.height <= 312;
  });
  document.querySelector('pre').textContent = JSON.stringify({
    elements: [...new Set(all('*').map(element => element.localName))],
    text: page.body.innerText,
    drawn_charts: all('svg').filter(svg => svg.clientWidth > 200 && fits(svg)).length,
    underlined: all('td mark')
      .filter(mark => getComputedStyle(mark).textDecorationLine == 'underline')
      .map(mark => mark.textContent),
    too_wide: page.documentElement.scrollWidth > 1200,
  });
"></iframe><pre></pre>"""

with tempfile.TemporaryDirectory() as folder:
    probe = Path(folder, "probe.html")
    probe.write_text(PROBE.replace("URL", Path(sys.argv[1]).resolve().as_uri()))
    flags = [
        "--headless",
        "--no-sandbox",
        "--allow-file-access-from-files",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={folder}/profile",
    ]
    dom = subprocess.run(["chromium", *flags, "--dump-dom", probe], check=True, capture_output=True).stdout
print(json.dumps(json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom.decode(), re.DOTALL)[1]))))
